#include "check/infer/epoch_counts.h"

#include <fmt/format.h>
#include <algorithm>
#include <string_view>
#include <utility>

#include "check/infer/fields.h"
#include "contract/epoch.h"
#include "contract/physical_type.h"
#include "support/base/text.h"

namespace lakepact::infer {
namespace {

// In the order of Epoch::Unit. With one digit fewer, a count goes back to about 1973.
constexpr int kDigitsOfToday[] = {5, 10, 13, 16, 19};

// The words of `created_at` and of `createdAt` are `created` and `at`.
bool IsNamedLikeATime(std::string_view name) {
  std::string words;
  for (size_t i = 0; i < name.size(); ++i) {
    const auto is_in = [&](size_t at, char first, char last) {
      return name[at] >= first && name[at] <= last;
    };
    if (i > 0 && is_in(i, 'A', 'Z') && is_in(i - 1, 'a', 'z')) words += ' ';
    words += is_in(i, 'A', 'Z') || is_in(i, 'a', 'z') ? name[i] : ' ';
  }
  words = AsciiLower(words);
  const std::vector<std::string_view> each = Split(words, ' ');
  return each.back() != "id" && std::ranges::any_of(each, [](std::string_view word) {
           return IsAmong(
               word,
               "at on ts time timestamp date datetime day epoch created updated modified "
               "deleted expires start end since until when");
         });
}

}  // namespace

void TypeEpochCounts(contract::Epoch epoch, std::vector<CountedField> numbers,
                     Diagnostics& findings) {
  const auto unit = std::to_underlying(epoch.unit);
  const std::string_view format = contract::kEpochFormats[unit];
  const auto warn = [&](std::string message, std::string hint) {
    findings.Add({.code = codes::kInferred,
                  .severity = Severity::kWarning,
                  .message = std::move(message),
                  .hint = std::move(hint)});
  };
  std::erase_if(numbers, [&](const CountedField& number) {
    return number.least_digits < kDigitsOfToday[unit] - 1 ||
           number.most_digits > kDigitsOfToday[unit];
  });
  if (numbers.empty()) {
    warn(fmt::format("no column has only numbers that are recent times in {}", format),
         "check the unit; or give such a column the type timestamp, which then reads its counts");
  }
  const bool is_date = epoch.unit == contract::Epoch::Unit::kDays;
  for (const CountedField& number : numbers) {
    // Many ordinary columns have numbers as short as a count of days, so a date always needs a name
    // that suggests a time.
    if (IsNamedLikeATime(number.field->name) || (numbers.size() == 1 && !is_date)) {
      number.field->type = contract::DefaultType(is_date ? contract::TypeKind::kDate
                                                         : contract::TypeKind::kTimestamp);
      number.field->physical_type.clear();
      warn(fmt::format("\"{}\" is taken for a time in {}", number.path, format),
           "if it is a plain number, change its type");
    } else {
      warn(fmt::format("\"{}\" is left as a number, but may be a time in {}", number.path, format),
           "if it is, change its type");
    }
  }
}

}  // namespace lakepact::infer
