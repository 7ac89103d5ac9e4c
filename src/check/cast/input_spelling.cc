#include "check/cast/input_spelling.h"

#include <arrow/array/builder_binary.h>
#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>

#include "check/cast/loose.h"
#include "check/cast/spelling.h"
#include "contract/epoch.h"
#include "contract/rounding.h"
#include "contract/spelled_values.h"
#include "formats/input/text_options.h"
#include "support/base/calendar.h"
#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/base/yaml.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::cast {
namespace {

using contract::InputSpelling;
using contract::TypeKind;
using Text = std::optional<std::string>;

void InheritByType(const InputSpelling& input, contract::Field& field) {
  contract::FieldSpelling& spelling = field.spelling;
  const TypeKind kind = field.type.kind;
  if (IsNumber(kind)) {
    if (!contract::StatesMarks(spelling)) spelling.input.decimal_char = input.decimal_char;
    spelling.input.number_units = input.number_units;
    spelling.input.ledger_signs = input.ledger_signs;
  }
  const bool states_format = field.constraints.format || field.type.epoch ||
                             (!spelling.strptime.empty() && spelling.strptime != "any");
  if ((kind == TypeKind::kDate || kind == TypeKind::kTimestamp) && !states_format) {
    if (const auto epoch = contract::EpochNamed(input.date_format)) {
      field.type.epoch = epoch;
    } else {
      spelling.input.date_format = input.date_format;
    }
  }
  const bool has_digits =
      kind == TypeKind::kDecimal || kind == TypeKind::kTime || kind == TypeKind::kTimestamp;
  if (has_digits && field.type.rounding == contract::Rounding::kNone) {
    contract::SetRounding(RoundingOf(input), field.type);
  }
  for (contract::Field& child : field.type.children) InheritByType(input, child);
}

bool TakeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Removes the longest unit that matches. With the units `g` and `kg`, `5 kg` then loses both
// letters.
void DropUnit(std::string_view& text, const std::vector<std::string>& units) {
  std::string_view shortest = text;
  for (const std::string& unit : units) {
    std::string_view rest = text;
    if ((TakePrefix(rest, unit) || TakeSuffix(rest, unit)) && rest.size() < shortest.size()) {
      shortest = rest;
    }
  }
  text = shortest;
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    TakePrefix(text, space);
    TakeSuffix(text, space);
  }
  text = Trim(text);
}

bool TakeMinus(std::string_view& text, bool ledger_signs) {
  if (ledger_signs && text.starts_with('(') && text.ends_with(')')) {
    text = Trim(text.substr(1, text.size() - 2));
    return true;
  }
  return TakePrefix(text, "-") || TakePrefix(text, "\u2212") ||
         (ledger_signs && TakeSuffix(text, "-"));
}

// The sign may stand on either side of the unit: `-$5`, `$-5`, `($5)`, `5- €`.
std::string BareNumber(std::string_view text, const InputSpelling& input) {
  text = Trim(text);
  std::string_view digits = text;
  bool negative = TakeMinus(digits, input.ledger_signs);
  DropUnit(digits, input.number_units);
  if (!negative) negative = TakeMinus(digits, input.ledger_signs);
  if (digits.empty()) return std::string(text);
  return (negative ? "-" : "") + std::string(digits);
}

Text ToIso(const DateTime& moment) {
  if (!moment.day) return std::nullopt;
  std::string iso = FormatDate(*moment.day);
  if (moment.time) iso += "T" + FormatTime(*moment.time);
  if (moment.time && moment.offset) {
    const int minutes = std::abs(*moment.offset) / 60;
    iso += fmt::format("{}{:02}:{:02}", *moment.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return iso;
}

// Only digits with spaces or a plus among them, such as a telephone number, stay as they are.
Text UntypedNumber(std::string_view text, const InputSpelling& input) {
  const std::string bare = BareNumber(text, input);
  if (bare.find_first_of(".,") == std::string::npos || bare.starts_with('+')) {
    return IsDecimalNumber(bare) ? bare : std::string(text);
  }
  Text plain = RespellNumber(text, input);
  if (plain && IsDecimalNumber(*plain)) return plain;
  return IsDecimalNumber(bare) ? std::nullopt : Text(text);
}

}  // namespace

void Inherit(const InputSpelling& input, contract::Field& field) {
  if (input == InputSpelling()) return;
  field.spelling.input.null_values = input.null_values;
  InheritByType(input, field);
}

contract::Rounding RoundingOf(const InputSpelling& input) {
  return static_cast<contract::Rounding>(
      contract::FindName(input.rounding, contract::kRoundingNames).value_or(0));
}

bool SpellsNumbers(const InputSpelling& input) {
  return !input.decimal_char.empty() || !input.number_units.empty() || input.ledger_signs;
}

Text RespellNumber(std::string_view text, const InputSpelling& input) {
  std::string bare = BareNumber(text, input);
  if (input.decimal_char.empty()) return bare;
  NumberReadings readings = ReadLooseNumber(bare);
  Text& own = input.decimal_char == "," ? readings.with_comma : readings.with_point;
  if (own) return std::move(own);
  // The cast still has to judge `NaN` and `5.`, but it would take any point for a decimal one.
  if (input.decimal_char == "," && bare.contains('.')) return std::nullopt;
  return bare;
}

DateSpelling::DateSpelling(std::string_view format)
    : pattern_(contract::ReadDateFormat(format)),
      rivals_iso_(pattern_.Parse("2001-13-12").has_value()) {}

Text DateSpelling::Respell(std::string_view text) const {
  if (text.starts_with(source::kIsoDateMark)) return std::string(Trim(text));
  text = Trim(text);
  if (const std::optional<DateTime> moment = pattern_.Parse(text)) return ToIso(*moment);
  constexpr std::string_view kBeforeTime = " ,T";
  constexpr size_t kLongestDate = 40;
  for (size_t end = text.find_first_of(kBeforeTime); end < kLongestDate;
       end = text.find_first_of(kBeforeTime, end + 1)) {
    const std::optional<DateTime> date = pattern_.Parse(text.substr(0, end));
    if (!date || !date->day || date->time) continue;
    return ReadLooseDate(FormatDate(*date->day).append(text.substr(end))).iso;
  }
  if (rivals_iso_ && ParseIsoDateTime(text)) return std::nullopt;
  return std::string(text);
}

columnar::ArrayPtr RespellUntyped(const columnar::ArrayPtr& text, const InputSpelling& input) {
  if (input == InputSpelling() || !IsText(*text->type())) return text;
  std::optional<DateSpelling> dates;
  if (!input.date_format.empty() && !contract::EpochNamed(input.date_format)) {
    dates.emplace(input.date_format);
  }
  const columnar::ArrayPtr plain = columnar::Plain(text);
  const columnar::ValueBytes values(*plain);
  arrow::StringBuilder builder;
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (plain->IsNull(row) || std::ranges::contains(input.null_values, values[row])) {
      columnar::Check(builder.AppendNull());
      continue;
    }
    Text value = dates ? dates->Respell(values[row]) : Text(values[row]);
    if (value && SpellsNumbers(input)) value = UntypedNumber(*value, input);
    columnar::Check(builder.Append(value.value_or("text")));
  }
  return columnar::Unwrap(builder.Finish());
}

}  // namespace lakepact::cast
