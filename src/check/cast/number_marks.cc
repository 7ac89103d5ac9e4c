#include "check/cast/number_marks.h"

#include <arrow/array/array_binary.h>
#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <ranges>

#include "check/cast/comma_evidence.h"
#include "check/cast/input_spelling.h"
#include "check/cast/json_numbers.h"
#include "check/cast/loose.h"
#include "check/cast/spelling.h"
#include "formats/input/columns.h"
#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::cast {
namespace {

using columnar::Rows;

// One search of the column's bytes, which is far quicker than one for each value.
bool Holds(const arrow::Array& text, char mark) {
  const std::shared_ptr<arrow::Buffer>& bytes = text.data()->buffers.back();
  return bytes != nullptr && std::string_view(*bytes).contains(mark);
}

// The rows whose number may show a decimal mark. It looks at two bytes of each, which rules out
// nearly all the numbers of an ordinary file.
Rows WorthALook(const arrow::Array& text) {
  if (Holds(text, ',')) return columnar::SelectRows(text, [](int32_t) { return true; });
  return columnar::SelectBytes(text, [](std::string_view value) {
    return value.size() > 4 && (value[value.size() - 4] == '.' || value.back() <= ' ');
  });
}

bool HasFraction(const arrow::Array& text) {
  if (!Holds(text, '.')) return false;
  const columnar::ValueBytes values(text);
  for (int64_t row = 0; row < text.length(); ++row) {
    if (text.IsValid(row) && NeedsDecimalPoint(values[row])) return true;
  }
  return false;
}

bool HoldsWholeNumbers(const contract::Type& type) {
  return type.kind == contract::TypeKind::kInteger ||
         (type.kind == contract::TypeKind::kDecimal && type.scale == 0);
}

struct FirstRows {
  std::optional<int32_t> comma;
  std::optional<int32_t> point;
  std::optional<int32_t> point_in_whole;
};

FirstRows FindMarks(const arrow::Array& text, const arrow::Array& cast, bool is_whole) {
  const columnar::ValueBytes values(text);
  FirstRows first;
  for (const int32_t row : WorthALook(text)) {
    if (first.comma && first.point) break;
    if (!HasDoubtfulPoint(values[row])) {
      if (!first.comma && NeedsDecimalComma(values[row])) first.comma = row;
      continue;
    }
    if (!first.point && cast.IsValid(row)) first.point = row;
    if (!first.point_in_whole && is_whole && !Trim(values[row]).ends_with(".000")) {
      first.point_in_whole = row;
    }
  }
  return first;
}

void KeepFirstPlace(NumberMarks::Place& first, const NumberMarks::Place& other) {
  if (other && (!first || *other < *first)) first = other;
}

bool HasUnstatedMark(const contract::Field& field) {
  return (IsNumber(field.type.kind) && field.spelling.input.decimal_char.empty() &&
          !contract::StatesMarks(field.spelling)) ||
         std::ranges::any_of(field.type.children, HasUnstatedMark);
}

// Goes by the rows from the first comma on, and so costs little in a column of addresses.
bool MayHaveDecimalCommas(const arrow::Array& text) {
  constexpr int64_t kSampleRows = 256;
  if (!Holds(text, ',')) return false;
  const columnar::ValueBytes values(text);
  int64_t first = 0;
  while (first < text.length() && !values[first].contains(',')) ++first;
  CommaEvidence evidence;
  evidence.Add(*text.Slice(first, kSampleRows));
  return evidence.has_decimal_commas();
}

bool HasTypedInput(const TypedSource& source) {
  return std::ranges::any_of(source.inputs(), &source::Input::is_typed);
}

std::vector<std::string> DeclaredNames(const TypedSource& source) {
  return {std::from_range, std::views::transform(source.fields(), &FieldRef::name)};
}

std::vector<std::string> ColumnsBesideNumbers(const TypedSource& source) {
  const std::vector<std::string> declared = DeclaredNames(source);
  std::vector<std::string> others;
  for (const source::Input& input : source.inputs()) {
    for (const std::string& name : input.columns) {
      const std::optional<size_t> field = source::FindColumn(declared, name);
      const bool is_number = field && IsNumber(source.fields()[*field].field().type.kind);
      if (!is_number && !std::ranges::contains(others, name)) others.push_back(name);
    }
  }
  return others;
}

// Names a column that is no number field and mostly has decimal commas. The name of an undeclared
// one is not shown, since it may be data.
std::optional<std::string> FindOtherCommaColumn(const TypedSource& source) {
  const std::vector<std::string> declared = DeclaredNames(source);
  const std::vector<std::string> others = ColumnsBesideNumbers(source);
  const std::vector<CommaEvidence> evidence = GatherCommaEvidence(source.untyped(), others);
  const auto found = std::ranges::find_if(evidence, &CommaEvidence::has_decimal_commas);
  if (found == evidence.end()) return std::nullopt;
  const auto field = source::FindColumn(declared, others[found - evidence.begin()]);
  return field ? fmt::format("\"{}\"", declared[*field]) : "an undeclared column";
}

}  // namespace

bool HasDoubtfulPoint(std::string_view text) {
  text = Trim(text);
  if (!TakePrefix(text, "-") && !TakePrefix(text, "+")) TakePrefix(text, "\u2212");
  if (text.size() < 5 || text.size() > 7 || text.starts_with('0')) return false;
  const size_t point = text.size() - 4;
  return text[point] == '.' && std::ranges::all_of(text.substr(0, point), IsDigit) &&
         std::ranges::all_of(text.substr(point + 1), IsDigit);
}

bool NeedsDecimalComma(std::string_view text) {
  if (!text.contains(',') && text.find('.') == text.rfind('.')) return false;
  const NumberReadings readings = ReadLooseNumber(text);
  return readings.with_comma && !readings.with_point;
}

bool NeedsDecimalPoint(std::string_view text) {
  if (!text.contains('.') || HasDoubtfulPoint(text)) return false;
  const NumberReadings readings = ReadLooseNumber(text);
  return readings.with_point && !readings.with_comma;
}

Diagnostic AmbiguousNumbers(std::string_view comma_place, std::string_view point_place) {
  return {.code = codes::kAmbiguousNumbers,
          .message = fmt::format("the numbers are ambiguous: the point in {} may mark decimals or "
                                 "thousands, since {} is written for a decimal comma",
                                 point_place, comma_place),
          .hint =
              "pass --decimal , if points mark thousands, or else --decimal . (in a contract: "
              "decimalChar)"};
}

void NumberMarks::Note(const TypedSource& source, const Batch& batch) {
  const source::Input& input = source.inputs()[batch.origin.input];
  const bool has_literals = !input.is_typed() && !input.is_delimited();
  for (const FieldRef& field : source.fields()) {
    Note(*field.caster, field.In(batch), has_literals, [&](int32_t row) {
      const int64_t number = batch.origin.RowNumber(row);
      return std::pair(batch.first_position() - batch.origin.first_row + number,
                       fmt::format("\"{}\" in row {} of {}", field.name, number, input.path));
    });
  }
  if (!input.is_typed() && IsOpen(source) && !seen().has_commas_in_text) NoteText(source, batch);
}

// Whether the mark matters, and the number fields have not shown it.
bool NumberMarks::IsOpen(const TypedSource& source) const {
  const Seen so_far = seen();
  return !marks_are_by_field_ && !so_far.has_fraction && !so_far.against_points() &&
         (so_far.point || std::ranges::any_of(source.fields(), HasUnstatedMark, &FieldRef::field));
}

void NumberMarks::NoteUndeclared(const TypedSource& source) {
  constexpr int64_t kFirstRows = 1000;
  if (HasTypedInput(source) || !IsOpen(source)) return;
  const std::vector<std::string> declared = DeclaredNames(source);
  std::vector<std::string> undeclared = ColumnsBesideNumbers(source);
  std::erase_if(undeclared, [&](const std::string& name) {
    return source::FindColumn(declared, name).has_value();
  });
  if (std::ranges::any_of(GatherCommaEvidence(source.untyped(), undeclared, kFirstRows),
                          &CommaEvidence::has_decimal_commas)) {
    Merge({.has_commas_in_text = true});
  }
}

void NumberMarks::NoteText(const TypedSource& source, const Batch& batch) {
  for (const FieldRef& field : source.fields()) {
    const columnar::ArrayPtr& raw = field.In(batch).raw;
    if (field.field().type.kind != contract::TypeKind::kString || !raw || !IsText(*raw->type())) {
      continue;
    }
    if (MayHaveDecimalCommas(*columnar::Plain(raw))) return Merge({.has_commas_in_text = true});
  }
}

void NumberMarks::Note(const Caster& caster, const Column& column) {
  Note(caster, column, /*has_literals=*/true, [&](int32_t) {
    return std::pair(std::numeric_limits<int64_t>::max(),
                     fmt::format("\"{}\"", caster.field().stored_name()));
  });
}

void NumberMarks::Note(const Caster& caster, const Column& column, bool has_literals,
                       const Locate& locate) {
  for (size_t i = 0; i < column.children.size(); ++i) {
    Note(caster.children()[i], column.children[i], has_literals,
         [&](int32_t entry) { return locate(columnar::Parents(column.offsets, {entry}).front()); });
  }
  const contract::Field& field = caster.field();
  const contract::FieldSpelling& spelling = field.spelling;
  if (!IsNumber(field.type.kind) || !spelling.input.decimal_char.empty() || !column.raw ||
      !IsText(*column.raw->type())) {
    return;
  }
  if (contract::StatesMarks(spelling)) {
    // The numbers of JSON and of a workbook are given the field's mark, and those beside them keep
    // their point.
    if (spelling.decimal_char != "," || marks_are_by_field_ || has_literals) return;
    const Rows rows = columnar::SelectBytes(*columnar::Plain(column.raw),
                                            [](std::string_view v) { return v.contains(','); });
    if (!rows.empty()) Merge({.comma = locate(rows.front())});
    return;
  }
  const bool has_units = !spelling.bare_number || SpellsNumbers(spelling.input);
  const columnar::ArrayPtr text =
      columnar::Plain(has_units ? Respell(column.raw, field).values : column.raw);
  const FirstRows first = FindMarks(*text, *column.values, HoldsWholeNumbers(field.type));
  Merge({.comma = first.comma.transform(locate),
         .point = first.point.transform(locate),
         .point_in_whole = first.point_in_whole.transform(locate),
         .has_fraction = !seen().has_fraction && HasFraction(*text)});
}

void NumberMarks::Merge(const Seen& other) {
  const std::scoped_lock lock(mutex_);
  KeepFirstPlace(seen_.comma, other.comma);
  KeepFirstPlace(seen_.point, other.point);
  KeepFirstPlace(seen_.point_in_whole, other.point_in_whole);
  seen_.has_fraction |= other.has_fraction;
  seen_.has_commas_in_text |= other.has_commas_in_text;
}

NumberMarks::Seen NumberMarks::seen() const {
  const std::scoped_lock lock(mutex_);
  return seen_;
}

void NumberMarks::Report(const TypedSource& source, bool had_commas, Diagnostics& findings) {
  const bool is_due = seen().point || seen().has_commas_in_text;
  if (is_due && !had_commas && IsOpen(source) && !HasTypedInput(source)) {
    if (auto column = FindOtherCommaColumn(source)) {
      Merge({.comma = std::pair(std::numeric_limits<int64_t>::max(), *std::move(column))});
    }
  }
  const Seen all = seen();
  if (!all.point) return;
  std::optional<std::string> comma;
  if (const Place& in_numbers = all.against_points()) {
    comma = in_numbers->second;
  } else if (had_commas) {
    comma = "the input of an earlier run";
  }
  if (comma && !HasOnlyPointsOfJson(source.untyped())) {
    findings.Add(AmbiguousNumbers(*comma, all.point->second));
  }
}

}  // namespace lakepact::cast
