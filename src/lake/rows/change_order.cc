#include "lake/rows/change_order.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "lake/rows/columns.h"
#include "lake/write/commit.h"
#include "schemas/paimon/list_option.h"
#include "schemas/table/text_order.h"
#include "support/columnar/values.h"

namespace lakepact::table {
namespace {

std::optional<TextOrder> SpelledAt(const arrow::Array& values, int64_t row) {
  if (values.IsNull(row)) return std::nullopt;
  return TextOrder::Parse(std::get<std::string>(columnar::DatumAt(values, row)));
}

}  // namespace

std::vector<std::string> OrderColumns(const paimon::Options& options) {
  std::vector<std::string> names = paimon::ListOption(options, kSequenceField);
  names.append_range(SpelledOrderColumns(options));
  return names;
}

std::vector<std::string> SpelledOrderColumns(const paimon::Options& options) {
  std::vector<std::string> names = paimon::ListOption(options, kOrderBy);
  for (const std::string& native : paimon::ListOption(options, kSequenceField))
    std::erase(names, native);
  return names;
}

ChangeOrder::ChangeOrder(const Schema& schema, const std::string& extra) {
  const size_t native = paimon::ListOption(schema.options, kSequenceField).size();
  std::vector<std::string> names = OrderColumns(schema.options);
  const size_t reversed = paimon::ChoiceOption(schema.options, "sequence.field.sort-order",
                                               {"ascending", "descending"}) == "descending"
                              ? (native > 0 ? native : names.size())
                              : 0;
  if (!extra.empty() && !std::ranges::contains(names, extra)) names.push_back(extra);
  indexes_ = ColumnIndexes(schema.fields, names, "ordering column");
  for (size_t i = 0; i < names.size(); ++i) {
    const DataType& type = schema.fields[indexes_[i]].type;
    if (IsNested(type)) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("\"{}\" is nested, so it cannot order changes", names[i]));
    }
    columns_.push_back({names[i], IsText(type), i < native, i < reversed});
  }
}

std::vector<std::string> ChangeOrder::names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &Column::name);
  return names;
}

bool ChangeOrder::has_text() const { return std::ranges::any_of(columns_, &Column::is_text); }

bool ChangeOrder::is_native() const {
  return !has_text() && std::ranges::all_of(columns_, &Column::is_native);
}

ChangeOrder::Values ChangeOrder::ValuesOf(const arrow::RecordBatch& rows) const {
  Values values;
  for (size_t i = 0; i < columns_.size(); ++i) {
    values.plain.emplace_back(rows, lsm::RowOrder{.version_columns = {indexes_[i]},
                                                  .descending = columns_[i].descending});
    values.arrays.push_back(rows.column(indexes_[i]));
  }
  return values;
}

std::weak_ordering ChangeOrder::Compare(const Values& a, int64_t a_row, const Values& b,
                                        int64_t b_row) const {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    const std::strong_ordering stored = a.plain[i].Compare(a_row, b.plain[i], b_row);
    if (std::is_eq(stored)) continue;
    if (!column.is_text) return stored;
    const std::optional<TextOrder> left = SpelledAt(*a.arrays[i], a_row);
    const std::optional<TextOrder> right = SpelledAt(*b.arrays[i], b_row);
    const std::partial_ordering spelled =
        left && right ? *left <=> *right : std::partial_ordering::unordered;
    if (std::is_lt(spelled) || std::is_gt(spelled)) {
      return std::is_lt(spelled) != column.descending ? std::weak_ordering::less
                                                      : std::weak_ordering::greater;
    }
    if (column.is_native) return stored;
    if (left.has_value() != right.has_value()) return left.has_value() <=> right.has_value();
    if (left && spelled == std::partial_ordering::unordered) {
      throw Error(codes::kChangeOrder,
                  fmt::format("\"{}\" orders the changes to a key, but holds a number in one of "
                              "them and a date in another",
                              column.name),
                  "spell it one way, and declare it as a number or a timestamp");
    }
  }
  return std::weak_ordering::equivalent;
}

void ChangeOrder::RequireVisible(const Values& rows, int64_t row, const Values& stored,
                                 int64_t stored_row) const {
  for (size_t i = 0; i < columns_.size() && columns_[i].is_native; ++i) {
    const std::strong_ordering order = rows.plain[i].Compare(row, stored.plain[i], stored_row);
    if (std::is_gt(order)) return;
    if (std::is_eq(order)) continue;
    throw Error(
        codes::kChangeOrder,
        fmt::format("the table's sequence.field compares \"{}\" as text, by which a newer change "
                    "would lose to the stored row",
                    columns_[i].name),
        fmt::format(
            "run `lakepact table alter` with --unset {} --set {}={}, and then this command again",
            kSequenceField, kOrderBy, fmt::join(names(), ",")));
  }
}

}  // namespace lakepact::table
