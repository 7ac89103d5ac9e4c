#include "check/rules/constraints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/rules/shape_checks.h"
#include "check/rules/string_formats.h"
#include "check/rules/wording.h"
#include "contract/storage_type.h"

namespace lakepact::rules {
namespace {

using contract::TypeKind;

class ConstraintBinder {
 public:
  ConstraintBinder(const cast::FieldRef& field, Diagnostics& findings)
      : field_(field),
        type_(field.field().type),
        limits_(field.field().constraints),
        findings_(findings) {}

  std::vector<Rule> Bind() && {
    Add("type", "a valid " + contract::Describe(type_),
        [](const cast::Column& column) { return column.failed; });
    if (!field_.field().nullable) Add("required", "not null", PickNulls);
    for (Rule& rule : rules_) rule.is_essential = true;
    AddRanges();
    AddTextForms();
    AddShape();
    return std::move(rules_);
  }

 private:
  void Add(std::string_view keyword, std::string demand, ValueCheck check) {
    Rule& rule = rules_.emplace_back(fmt::format("{}.{}", field_.name, keyword));
    rule.demand = std::move(demand);
    if (check) {
      rule.test = OnField(field_, std::move(check));
    } else {
      rule.test = Skipped{fmt::format("{} does not apply to a value of type {}", keyword,
                                      contract::Describe(type_))};
    }
  }

  void AddSize(std::string_view keyword, const std::optional<int64_t>& limit, std::string_view unit,
               ValueCheck (*make)(const contract::Type&, int64_t, Side)) {
    if (!limit) return;
    const bool least = keyword.starts_with("min");
    Add(keyword, fmt::format("at {} {} {}", least ? "least" : "most", *limit, unit),
        make(type_, *limit, least ? Side::kMinimum : Side::kMaximum));
  }

  void AddRanges() {
    for (const contract::Bound& bound : limits_.minimums) {
      Add(bound.exclusive ? "exclusiveMinimum" : "minimum",
          (bound.exclusive ? "> " : ">= ") + bound.value.text,
          BoundCheck(*field_.caster, bound, Side::kMinimum, findings_));
    }
    for (const contract::Bound& bound : limits_.maximums) {
      Add(bound.exclusive ? "exclusiveMaximum" : "maximum",
          (bound.exclusive ? "< " : "<= ") + bound.value.text,
          BoundCheck(*field_.caster, bound, Side::kMaximum, findings_));
    }
    if (limits_.multiple_of) {
      Add("multipleOf", "a multiple of " + limits_.multiple_of->text,
          MultipleCheck(*field_.caster, *limits_.multiple_of, findings_));
    }
    if (limits_.allowed_values) {
      Add("enum", OneOf(*limits_.allowed_values),
          ListedCheck(*field_.caster, *limits_.allowed_values, /*pick_listed=*/false));
    }
  }

  void AddTextForms() {
    const std::string_view unit = type_.kind == TypeKind::kBinary ? "bytes" : "characters";
    AddSize("minLength", limits_.min_length, unit, LengthCheck);
    AddSize("maxLength", limits_.max_length, unit, LengthCheck);
    if (limits_.pattern) {
      Add("pattern", "a match for " + limits_.pattern->text,
          PatternCheck(*limits_.pattern, findings_));
    }
    // Other types' formats are part of their cast.
    if (!limits_.format || type_.kind != TypeKind::kString) return;
    const std::string& format = limits_.format->text;
    Add("format", "a valid " + format, FormatCheck(format));
    if (auto* const skipped = std::get_if<Skipped>(&rules_.back().test)) {
      const std::string hint = SuggestStringFormat(format);
      *skipped = {.reason = fmt::format("the format \"{}\" has no check{}{}", format,
                                        hint.empty() ? "" : "; ", hint),
                  .excused = hint.empty()};
    }
  }

  void AddShape() {
    AddSize("minItems", limits_.min_items, "items", ItemCountCheck);
    AddSize("maxItems", limits_.max_items, "items", ItemCountCheck);
    if (limits_.unique_items) Add("uniqueItems", "free of repeated items", UniqueItemsCheck(type_));
    AddSize("minProperties", limits_.min_properties, "properties", PropertyCountCheck);
    AddSize("maxProperties", limits_.max_properties, "properties", PropertyCountCheck);
    if (!limits_.required_properties.empty()) {
      Add("requiredProperties",
          fmt::format("an object with {}", fmt::join(limits_.required_properties, ", ")),
          RequiredPropertiesCheck(type_, limits_.required_properties));
    }
    if (type_.kind == TypeKind::kVector && type_.dimensions > 0) {
      Add("dimensions", fmt::format("{} items", type_.dimensions),
          Either(ItemCountCheck(type_, type_.dimensions, Side::kMinimum),
                 ItemCountCheck(type_, type_.dimensions, Side::kMaximum)));
    }
  }

  const cast::FieldRef& field_;
  const contract::Type& type_;
  const contract::Constraints& limits_;
  Diagnostics& findings_;
  std::vector<Rule> rules_;
};

}  // namespace

RowTest OnField(const cast::FieldRef& field, ValueCheck check) {
  return {.pick = [field, check = std::move(check)](const cast::Batch& batch) {
    return field.ToBatchRows(batch, check(field.In(batch)));
  }};
}

std::vector<Rule> BindConstraints(const cast::FieldRef& field, Diagnostics& findings) {
  return ConstraintBinder(field, findings).Bind();
}

}  // namespace lakepact::rules
