#include "formats/typed/column_choice.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "formats/input/columns.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

bool HoldsUnion(const std::shared_ptr<arrow::Field>& field) {
  return arrow::is_union(field->type()->id()) ||
         std::ranges::any_of(field->type()->fields(), HoldsUnion);
}

}  // namespace

std::vector<std::string> ColumnNames(const arrow::Schema& schema, std::string_view path) {
  std::vector<std::string> names = schema.field_names();
  RequireDistinctColumns(names, path);
  return names;
}

ColumnChoice::ColumnChoice(const arrow::Schema& schema, std::string_view path,
                           const std::vector<std::string>& wanted) {
  const std::vector<std::string> names = ColumnNames(schema, path);
  std::set<int> chosen;
  places_.reserve(wanted.size());
  for (const std::string& name : wanted) {
    const std::optional<size_t> index = places_.emplace_back(FindColumn(names, name));
    if (!index) continue;
    if (HoldsUnion(schema.fields()[*index])) {
      throw Error(codes::kUnsupported,
                  fmt::format("cannot read {}: the column \"{}\" holds a union of types", path,
                              Printable(names[*index])),
                  "use a contract without that column, or write each type as a column of its own");
    }
    chosen.insert(static_cast<int>(*index));
  }
  indexes_.assign(chosen.begin(), chosen.end());
  for (std::optional<size_t>& place : places_) {
    if (place)
      place = std::ranges::lower_bound(indexes_, static_cast<int>(*place)) - indexes_.begin();
  }
}

std::vector<columnar::ArrayPtr> ColumnChoice::Arrange(
    const std::vector<columnar::ArrayPtr>& decoded) const {
  std::vector<columnar::ArrayPtr> columns;
  columns.reserve(places_.size());
  for (const auto& place : places_) columns.push_back(place ? decoded.at(*place) : nullptr);
  return columns;
}

}  // namespace lakepact::source
