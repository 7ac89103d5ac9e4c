#include "run/pass/shifted_values.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "contract/personal_data.h"
#include "contract/storage_type.h"
#include "run/pass/schema_policy.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::pipeline {
namespace {

using cast::FieldRef;
using columnar::Difference;
using columnar::Rows;
using columnar::Union;

Rows Intersection(const Rows& a, const Rows& b) {
  Rows both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

// Where each of `rows` lies among `all`.
Rows Among(const Rows& rows, const Rows& all) {
  Rows places = Intersection(rows, all);
  for (int32_t& row : places) {
    row = static_cast<int32_t>(std::ranges::lower_bound(all, row) - all.begin());
  }
  return places;
}

bool IsRuleOf(const FieldRef& field, std::string_view rule) {
  rule = rule.substr(0, rule.rfind('#'));
  if (rule.starts_with(field.name + ".") || rule.starts_with(field.name + "[")) return true;
  return std::ranges::contains(field.field().rules, rule, &contract::Rule::name);
}

bool HasPart(std::string_view text, std::string_view separators) {
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, begin), text.size());
    std::string_view part = text.substr(begin, end - begin);
    if (part.ends_with('.')) part.remove_suffix(1);
    if (!part.empty() && contract::LooksPersonal(part)) return true;
    begin = end + 1;
  }
  return false;
}

}  // namespace

// The text is split twice: first with its spaces kept, to find a number written in groups such as
// `555 123 4567`, and then at spaces too.
bool MentionsPersonalData(std::string_view text) {
  constexpr int kFewestDigits = 7;
  const auto digits = std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; });
  if (digits < kFewestDigits && !text.contains('@')) return false;
  return HasPart(text, "\t\r\n\",;:|[]{}<>=") || HasPart(text, " \t\r\n\"',;:|[]{}<>=()!?");
}

bool ExpectsPersonalData(const contract::Field& field) {
  return IsOpenOnRequest(field) || contract::NamesPersonalData(field.stored_name());
}

bool MasksAnything(const cast::TypedSource& source) {
  return std::ranges::any_of(source.fields(), &FieldRef::IsConfidential);
}

// One column of the rejected rows. Positions count those rows alone.
struct ShiftedValues::Cells {
  Cells() = default;

  // Unless `suspect` is null, the cells that pass in any other row are left out, as if empty.
  Cells(const FieldRef& field, const cast::Batch& batch, const Verdict& verdict,
        const Rows* suspect)
      : miscast(Among(field.In(batch).failed, verdict.rejected)), failed(miscast) {
    for (const Verdict::Failure& failure : verdict.failures) {
      if (IsRuleOf(field, failure.rule))
        failed = Union(failed, Among(failure.rows, verdict.rejected));
    }
    columnar::ArrayPtr values = columnar::Take(field.In(batch).raw, verdict.rejected);
    if (suspect != nullptr) {
      const Rows all(std::from_range, std::views::iota(0, static_cast<int32_t>(values->length())));
      values = columnar::WithNulls(values, Difference(all, Union(failed, *suspect)));
    }
    text = columnar::ToValidText(values);
    filled = columnar::SelectBytes(*text, [](auto value) { return !Trim(value).empty(); });
  }

  Rows Empty() const {
    return Union(columnar::NullRows(*text),
                 columnar::SelectBytes(*text, [](auto value) { return Trim(value).empty(); }));
  }

  // The cells that hold a value of the caster's type.
  Rows Fitting(const cast::Caster& caster) const {
    return Difference(filled, caster.Cast(text).failed);
  }

  columnar::ArrayPtr text;
  Rows filled;
  Rows miscast;
  Rows failed;
};

ShiftedValues::ShiftedValues(const cast::TypedSource& source, std::vector<std::string> primary_key)
    : fields_(source.fields()),
      primary_key_(std::move(primary_key)),
      masks_anything_(MasksAnything(source)) {
  for (std::vector<FieldRef> left = fields_; !left.empty();) {
    const FieldRef ref = std::move(left.back());
    left.pop_back();
    left.append_range(ref.Children());
    if (!ref.masked) continue;
    const contract::Constraints& limits = ref.field().constraints;
    // The rules have reported on a pattern that does not compile.
    Diagnostics unused;
    const int column = ref.path.size() == 1 ? ref.path.front() : -1;
    if (limits.pattern) shapes_.push_back({column, rules::PatternCheck(*limits.pattern, unused)});
    if (contract::IsTemporal(ref.field().type)) {
      dates_.push_back(ref.caster);
    } else if (limits.format) {
      shapes_.push_back({column, rules::FormatCheck(limits.format->text)});
    }
  }
  std::erase_if(shapes_, [](const Shape& shape) { return !shape.misfits; });
}

void ShiftedValues::Withhold(const cast::Batch& batch, Verdict& verdict) const {
  if (!masks_anything_ || verdict.rejected.empty()) return;
  std::vector<Cells> columns(fields_.size());
  Rows mask_failed;
  Rows empty;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!fields_[i].IsConfidential()) continue;
    columns[i] = Cells(fields_[i], batch, verdict, nullptr);
    mask_failed = Union(mask_failed, columns[i].failed);
    empty = Union(empty, columns[i].Empty());
  }
  // A row that a transformation rejected was never judged by the rules, so the masked columns'
  // formats and patterns are tested here.
  for (const Shape& shape : shapes_) {
    if (shape.column < 0) continue;
    const Cells& cells = columns[shape.column];
    mask_failed =
        Union(mask_failed, Intersection(shape.misfits({.values = cells.text}), cells.filled));
  }
  const Rows disturbed = Union(mask_failed, empty);
  // Converting cells to text is costly. A valid cell in an undisturbed row is withheld only if its
  // column is text, so the other columns skip those cells.
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].IsConfidential()) continue;
    const bool is_text = fields_[i].field().type.kind == contract::TypeKind::kString;
    columns[i] = Cells(fields_[i], batch, verdict, is_text ? nullptr : &disturbed);
  }
  verdict.withheld.resize(fields_.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].IsConfidential()) continue;
    Rows rows = Union(Suspects(fields_[i], columns[i], disturbed), PushedRight(columns, i));
    rows =
        Intersection(Union(rows, Intersection(columns[i].failed, mask_failed)), columns[i].filled);
    for (int32_t& row : rows) row = verdict.rejected[row];
    verdict.withheld[i] = Union(verdict.withheld[i], rows);
  }
}

Rows ShiftedValues::ShapedLikeMasked(const FieldRef& field, const Cells& cells) const {
  Rows rows;
  for (const Shape& shape : shapes_) {
    rows = Union(rows, Difference(cells.filled, shape.misfits({.values = cells.text})));
  }
  if (contract::IsTemporal(field.field().type)) return rows;
  for (const cast::Caster* const date : dates_) rows = Union(rows, cells.Fitting(*date));
  return rows;
}

// Finds a shifted value that has no recognisable form, such as a person's name, by its neighbours:
// the masked column before it is empty, and the cell after it holds a value of this column's type.
Rows ShiftedValues::PushedRight(const std::vector<Cells>& columns, size_t index) const {
  if (index == 0 || index + 1 == columns.size() || columns[index].miscast.empty() ||
      !fields_[index - 1].IsConfidential()) {
    return {};
  }
  return Intersection(Intersection(columns[index].miscast, columns[index - 1].Empty()),
                      columns[index + 1].Fitting(*fields_[index].caster));
}

// In the `disturbed` rows a masked column is empty or fails, so its value may lie elsewhere.
Rows ShiftedValues::Suspects(const FieldRef& ref, const Cells& cells, const Rows& disturbed) const {
  const contract::Field& field = ref.field();
  const Rows personal = columnar::SelectBytes(*cells.text, MentionsPersonalData);
  const Rows alike = Union(personal, ShapedLikeMasked(ref, cells));
  Rows failed = Intersection(alike, cells.failed);
  if (ExpectsPersonalData(field)) return Intersection(failed, disturbed);
  // A value that has passed a test of its own column's form belongs there.
  if (field.constraints.format || field.constraints.pattern || field.constraints.allowed_values)
    return failed;
  // A key or a number may look personal by chance, and a loose pattern fits much.
  const bool is_free_text = field.type.kind == contract::TypeKind::kString &&
                            !std::ranges::contains(primary_key_, ref.name);
  return Union(failed, is_free_text ? Union(personal, Intersection(alike, disturbed))
                                    : Intersection(personal, disturbed));
}

}  // namespace lakepact::pipeline
