#include "check/cast/advice.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "check/cast/bytes.h"
#include "check/cast/digit_causes.h"
#include "check/cast/field_names.h"
#include "check/cast/json_text.h"
#include "check/cast/literals.h"
#include "check/cast/loose.h"
#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "contract/epoch.h"
#include "contract/reader.h"
#include "contract/spelled_values.h"
#include "contract/storage_type.h"
#include "support/base/number.h"
#include "support/base/origin.h"
#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::cast {
namespace {

struct Cause {
  std::string_view problem;
  std::string_view hint;
};

using contract::TypeKind;

constexpr size_t kMaxLooks = 64;

constexpr std::string_view kSetMarks =
    "pass --decimal , or --decimal . (in a contract: decimalChar and groupChar)";
constexpr std::string_view kSetFormat =
    "pass --date-format, such as d/M/yyyy, M/d/yyyy or d.M.yyyy (in a contract: dateFormat, or the "
    "field's logicalTypeOptions.format)";

constexpr Cause kAmbiguousMark{
    "an ambiguous number: its comma or point may mark decimals or thousands", kSetMarks};
constexpr Cause kOtherMarks{"a number with a decimal or thousands mark that is not the field's",
                            kSetMarks};
constexpr Cause kUnits{"a number with a unit or other text beside it",
                       "name that text with --number-unit (in a contract: numberUnits, or "
                       "bareNumber: false on the field to drop any)"};
constexpr Cause kLedgerSign{"a number in brackets or with a minus sign after it",
                            "if it is negative, pass --ledger-signs (in a contract: ledgerSigns)"};
constexpr Cause kAmbiguousDate{
    "an ambiguous date: the order of day and month, or the century, is not certain", kSetFormat};
constexpr Cause kOtherFormat{"a date or time that is not in the field's format", kSetFormat};
constexpr Cause kSerial{"a number in place of a date, such as a spreadsheet's serial number",
                        "format the cells as dates and export again; if it counts days since 1970, "
                        "set the field's format to epoch_days"};
constexpr Cause kNullWord{"a word that may stand for null",
                          "name it with --null-value (in a contract: nullValues or missingValues)"};
constexpr Cause kNotUtf8{"text that is not valid UTF-8",
                         "write it as UTF-8, or declare the field to be binary"};

// In the order of Epoch::Unit, from seconds on.
constexpr Cause kEpochs[] = {
    {"a number that looks like epoch seconds, counted since 1970",
     "if it is, set the field's format to epoch_seconds, or pass --date-format epoch_seconds"},
    {"a number that looks like epoch milliseconds, counted since 1970",
     "if it is, set the field's format to epoch_millis, or pass --date-format epoch_millis"},
    {"a number that looks like epoch microseconds, counted since 1970",
     "if it is, set the field's format to epoch_micros, or pass --date-format epoch_micros"},
    {"a number that looks like epoch nanoseconds, counted since 1970",
     "if it is, set the field's format to epoch_nanos, or pass --date-format epoch_nanos"}};
constexpr Cause kOtherEpoch{
    "a count that gives no value of the field's type in its epoch unit",
    "check the unit: epoch_days, epoch_seconds, epoch_millis, epoch_micros or epoch_nanos; a count "
    "with a time of day needs a timestamp"};
constexpr Cause kFineTime{
    "a time with more than six fractional digits, and a table keeps microseconds",
    "pass --rounding down, or half-up for the nearest (in a contract: the field's rounding, which "
    "in ODCS is the custom property lakepact.rounding)"};
constexpr Cause kLongFraction{
    "a number with more digits after the point than its decimal type keeps",
    "give the type a greater scale, as in DECIMAL(38, 18), or pass --rounding half-up, half-even "
    "or down (in a contract: the field's rounding, which in ODCS is the custom property "
    "lakepact.rounding)"};
constexpr Cause kFractionOrGroup{
    "a number with more digits after the point than its decimal type keeps, unless that point "
    "groups thousands",
    "if it does, pass --decimal ,; otherwise give the type a greater scale, or pass --rounding "
    "half-up, half-even or down (in a contract: the field's rounding, which in ODCS is the custom "
    "property lakepact.rounding)"};
constexpr Cause kLongWhole{"a number with more digits before the point than its decimal type keeps",
                           "give the type more, as in DECIMAL(38, 2)"};
constexpr Cause kInexact{
    "a number with more digits than its floating-point column keeps",
    "load it into a wider column, such as a decimal in a new table, or take the nearest value with "
    "a contract that sets the field's rounding to half-even (ODCS: the custom property "
    "lakepact.rounding)"};
constexpr Cause kInfinite{"an infinite date, which a table cannot hold",
                          "export null or a date such as 9999-12-31 in its place; in text, "
                          "missingValues can make it null"};
constexpr Cause kAmbiguousBytes{
    "a spelling of bytes that means one thing to PostgreSQL and another to DuckDB",
    "list the database that exported it among the contract's servers, or set the field's "
    "physicalType to bytea for PostgreSQL or to blob for DuckDB"};
constexpr Cause kLongYear{
    "a date whose year has more than four digits",
    "if that is meant, write + before the year, or list the PostgreSQL or DuckDB "
    "database that exported it among the contract's servers"};
constexpr Cause kNoShape{"not JSON, and perhaps a nested value as a database writes it",
                         "declare the field's items or properties, so that such values are read"};

constexpr std::array kCauses = {
    &kAmbiguousMark, &kOtherMarks,     &kUnits,    &kLedgerSign,   &kAmbiguousDate,  &kOtherFormat,
    &kSerial,        &kNullWord,       &kNotUtf8,  &kEpochs[0],    &kEpochs[1],      &kEpochs[2],
    &kEpochs[3],     &kOtherEpoch,     &kFineTime, &kLongFraction, &kLongWhole,      &kInexact,
    &kInfinite,      &kAmbiguousBytes, &kNoShape,  &kLongYear,     &kFractionOrGroup};

const Cause* DiagnoseNumber(std::string_view text, const contract::FieldSpelling& spelling) {
  const NumberReadings readings = ReadLooseNumber(text);
  if (const std::string& mark = spelling.input.decimal_char;
      !mark.empty() && (readings.with_point || readings.with_comma)) {
    return (mark == "," ? readings.with_comma : readings.with_point) ? nullptr : &kOtherMarks;
  }
  const bool has_marks = spelling.decimal_char != "." || !spelling.group_char.empty();
  if (readings.with_point || readings.with_comma) {
    if (readings.is_ambiguous() && !has_marks) return &kAmbiguousMark;
    const auto& own = spelling.decimal_char == "," ? readings.with_comma : readings.with_point;
    const bool strict = has_marks || spelling.written.node.has_value();
    return strict && contract::PlainNumber(text, spelling) != own ? &kOtherMarks : nullptr;
  }
  const size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return nullptr;
  if (text.starts_with('(') || text.ends_with('-')) return &kLedgerSign;
  const auto core =
      ReadLooseNumber(text.substr(first, text.find_last_of("0123456789") + 1 - first));
  return spelling.bare_number && (core.with_point || core.with_comma) ? &kUnits : nullptr;
}

const Cause* DiagnoseDate(std::string_view text, const ScalarCaster& caster) {
  const DateReading reading = ReadLooseDate(text);
  if (reading.iso) return caster.CastLiteral(*reading.iso) ? &kOtherFormat : nullptr;
  if (reading.order_matters) return &kAmbiguousDate;
  return text.size() >= 5 && ReadLooseNumber(text).with_point ? &kSerial : nullptr;
}

const Cause* Diagnose(std::string_view text, const Caster& caster) {
  static constexpr std::string_view kNullWords[] = {"na",   "n/a", "#n/a", "null",
                                                    "none", "-",   "\\n"};
  const contract::Field& field = caster.field();
  const TypeKind kind = field.type.kind;
  if (EscapeInvalidUtf8(text) != text) return &kNotUtf8;
  if (contract::FindName(text, kNullWords)) return &kNullWord;
  if (kind == TypeKind::kInteger || kind == TypeKind::kFloat || kind == TypeKind::kDecimal) {
    return DiagnoseNumber(text, field.spelling);
  }
  return IsTemporal(field.type) ? DiagnoseDate(text, *caster.scalar()) : nullptr;
}

// The causes that lie in a value, however it is spelt. So they also apply to typed input.
const Cause* DiagnoseDigits(std::string_view text, bool fits_once_rounded, const Caster& caster) {
  const contract::Field& field = caster.field();
  const TypeKind kind = field.type.kind;
  if (fits_once_rounded) {
    if (IsTemporal(field.type)) return &kFineTime;
    return kind == TypeKind::kDecimal ? &kLongFraction : &kInexact;
  }
  if (kind == TypeKind::kDecimal) {
    const auto number = Number::Parse(contract::PlainNumber(text, field.spelling).value_or(""));
    if (!number) return nullptr;
    const Int128 unscaled = number->Scale(field.type.scale).floor;
    const Int128 limit = PowerOfTen(field.type.precision);
    return unscaled >= limit || unscaled <= -limit ? &kLongWhole : nullptr;
  }
  if (!IsTemporal(field.type) || !Number::Parse(text)) return nullptr;
  if (contract::EpochOf(field)) return &kOtherEpoch;
  const std::optional<contract::Epoch::Unit> unit = LikelyEpochUnit(text);
  return unit && kind != TypeKind::kTime ? &kEpochs[std::to_underlying(*unit) - 1] : nullptr;
}

// Such as `1.250`, where nothing declares the decimal mark.
bool MayGroup(std::string_view text, const contract::FieldSpelling& spelling) {
  return HasDoubtfulPoint(text) && spelling.input.decimal_char.empty() &&
         !spelling.written.node.has_value();
}

const Cause* DiagnoseExported(std::string_view text, const contract::Type& type) {
  if (type.kind == TypeKind::kBinary) return IsAmbiguousBytes(text) ? &kAmbiguousBytes : nullptr;
  if (IsShapeless(type)) {
    const bool is_json = IsJson(text, /*as_object=*/text.starts_with('{'));
    return text.find_first_of("{[(") == 0 && !is_json ? &kNoShape : nullptr;
  }
  if (IsTemporal(type) && WithSignedYear(text)) return &kLongYear;
  TakePrefix(text, '-');
  return IsTemporal(type) && EqualsIgnoreAsciiCase(text, "infinity") ? &kInfinite : nullptr;
}

void KeepFirst(Advice& advice, const std::pair<std::string, int>& key,
               std::pair<int, int64_t> place) {
  auto& first = advice.sightings.try_emplace(key, place).first->second;
  first = std::min(first, place);
}

void NoteField(Advice& advice, const FieldRef& field, const Batch& batch) {
  for (const FieldRef& child : field.Children()) NoteField(advice, child, batch);
  const Column& column = field.In(batch);
  if (column.failed.empty() || !field.caster->children().empty()) return;
  const columnar::Rows rows(column.failed.begin(),
                            column.failed.begin() + std::min(column.failed.size(), kMaxLooks));
  const columnar::ArrayPtr raw = columnar::Take(column.raw, rows);
  const std::vector<bool> fit = FitOnceRounded(raw, field.field());
  const columnar::ArrayPtr text = columnar::ToText(raw);
  const columnar::ValueBytes values(*text);
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view value = Trim(values[i]);
    const Cause* cause = DiagnoseDigits(value, fit[i], *field.caster);
    if (cause == &kLongFraction && IsText(*raw->type()) &&
        MayGroup(value, field.field().spelling)) {
      cause = &kFractionOrGroup;
    }
    if (cause == nullptr) cause = DiagnoseExported(value, field.field().type);
    if (cause == nullptr && IsText(*raw->type())) cause = Diagnose(value, *field.caster);
    if (cause == nullptr) continue;
    const int32_t row = field.ToBatchRows(batch, {rows[i]}).front();
    KeepFirst(advice, {field.name, std::ranges::find(kCauses, cause) - kCauses.begin()},
              {batch.origin.input, batch.origin.RowNumber(row)});
  }
}

}  // namespace

void Advice::Note(const TypedSource& source, const Batch& batch) {
  for (const FieldRef& field : source.fields()) NoteField(*this, field, batch);
}

void Advice::Merge(const Advice& other) {
  for (const auto& [key, place] : other.sightings) KeepFirst(*this, key, place);
}

void Advice::Report(const TypedSource& source, Diagnostics& findings) const {
  const auto fields = FieldsByName(source.fields());
  for (const auto& [key, place] : sightings) {
    const std::string& name = key.first;
    const Cause* const cause = kCauses.at(key.second);
    findings.Add(At(fields.at(name)->origin,
                    {.code = codes::kUnclearValue,
                     .severity = Severity::kWarning,
                     .message = fmt::format("\"{}\" in row {} of {} is {}", name, place.second,
                                            source.inputs()[place.first].path, cause->problem),
                     .hint = std::string(cause->hint)}));
  }
}

}  // namespace lakepact::cast
