#include "check/rules/changes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "schemas/table/text_order.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::rules {
namespace {

// A flag such as `is_deleted` has a value that deletes, and its opposite.
constexpr auto kOpposites = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"true", "false"}, {"1", "0"}, {"y", "n"}, {"yes", "no"}});

}  // namespace

Operations::Operations(cast::FieldRef column, const Changes& changes,
                       const std::vector<source::Input>& inputs)
    : column_(std::move(column)),
      deletes_{"d", "-d", "-u", "delete"},
      upserts_{"i", "u", "c", "r", "+i", "+u", "insert", "update", "upsert"} {
  for (const source::Input& input : inputs) {
    applies_.push_back(!std::ranges::contains(changes.without_operations, input.location));
  }
  for (const std::string& value : changes.delete_values) {
    const std::string& word = deletes_.emplace_back(AsciiLower(value));
    for (const auto& [yes, no] : kOpposites) {
      if (word == yes || word == no) upserts_.emplace_back(word == yes ? no : yes);
    }
  }
}

Operations::Effect Operations::EffectOf(std::string_view operation) const {
  const std::string word = AsciiLower(Trim(operation));
  if (std::ranges::contains(deletes_, word)) return Effect::kDelete;
  return std::ranges::contains(upserts_, word) ? Effect::kUpsert : Effect::kUnknown;
}

columnar::Rows Operations::Having(const cast::Batch& batch, Effect effect) const {
  columnar::ArrayPtr values = column_.In(batch).values;
  if (values->type_id() != arrow::Type::DICTIONARY) values = columnar::ToText(values);
  return columnar::SelectBytes(
      *values, [&](std::string_view operation) { return EffectOf(operation) == effect; });
}

columnar::Rows Operations::Deletes(const cast::Batch& batch) const {
  return applies_[batch.origin.input] ? Having(batch, Effect::kDelete) : columnar::Rows();
}

Rule Operations::KnownRule() const {
  const auto pick = [self = *this](const cast::Batch& batch) {
    if (!self.applies_[batch.origin.input]) return columnar::Rows();
    return columnar::Union(columnar::NullRows(*self.column_.In(batch).values),
                           self.Having(batch, Effect::kUnknown));
  };
  return {.name = column_.name + ".operation",
          .test = RowTest{.pick = pick},
          .demand = "an operation: I, U, D, c, u, d, r, +I, -U, +U or -D",
          .judges_deletes = true};
}

std::vector<Rule> OrderRules(const cast::FieldRef& column, const Changes& changes,
                             const Operations* operations) {
  std::vector<Rule> rules;
  if (std::ranges::contains(changes.spelled_columns, column.name) &&
      column.caster->stored_type()->id() == arrow::Type::STRING) {
    const auto pick = [column](const cast::Batch& batch) {
      return columnar::SelectBytes(*column.In(batch).values, [](std::string_view text) {
        return !table::TextOrder::Parse(text);
      });
    };
    rules.push_back({.name = column.name + ".ordersChanges",
                     .test = RowTest{.pick = pick},
                     .demand = "a number, or an ISO 8601 date or timestamp",
                     .judges_deletes = true});
  }
  if (operations != nullptr && column.field().nullable) {
    const auto pick = [column, operations](const cast::Batch& batch) {
      columnar::Rows nulls = columnar::NullRows(*column.In(batch).values);
      if (nulls.empty()) return nulls;
      return columnar::Difference(nulls, columnar::Difference(nulls, operations->Deletes(batch)));
    };
    rules.push_back({.name = column.name + ".ordersDelete",
                     .test = RowTest{.pick = pick},
                     .demand = "given in a delete, to tell whether it is newer than the stored row",
                     .judges_deletes = true});
  }
  return rules;
}

}  // namespace lakepact::rules
