#include "schemas/table/text_order.h"

#include <algorithm>
#include <string>
#include <utility>

#include "support/base/calendar.h"
#include "support/base/text.h"

namespace lakepact::table {

std::optional<TextOrder> TextOrder::Parse(std::string_view text) {
  text = Trim(text);
  TextOrder order;
  if (std::optional<Number> number = Number::Parse(text)) {
    order.number_ = *std::move(number);
    return order;
  }
  // The calendar stops at microseconds, so the fraction is read apart.
  std::string whole(text);
  if (const size_t point = text.find('.'); point != std::string_view::npos) {
    const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
    std::optional<Number> fraction = Number::Parse(text.substr(point, end - point));
    if (!fraction) return std::nullopt;
    order.number_ = *std::move(fraction);
    whole.replace(point, end - point, ".0");
  }
  const std::optional<DateTime> moment = ParseIsoDateTime(whole);
  if (!moment || !moment->day) return std::nullopt;
  order.seconds_ = *moment->day * kSecondsPerDay + moment->time.value_or(0) / kMicrosPerSecond -
                   moment->offset.value_or(0);
  return order;
}

std::partial_ordering TextOrder::operator<=>(const TextOrder& other) const {
  if (seconds_.has_value() != other.seconds_.has_value()) return std::partial_ordering::unordered;
  return seconds_ != other.seconds_ ? seconds_ <=> other.seconds_ : number_ <=> other.number_;
}

}  // namespace lakepact::table
