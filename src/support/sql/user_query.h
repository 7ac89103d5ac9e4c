#pragma once

#include <arrow/type_fwd.h>
#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/predicate.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// A table as a query names it.
struct TableName {
  /// `NAME` or `DB.NAME`; or else the path in `iceberg('PATH')`.
  std::string name;
  bool is_iceberg = false;
  bool relocate = false;
  /// At most one of these, from `AT (...)` or the arguments of `iceberg`.
  std::optional<int64_t> snapshot_id;
  std::optional<std::string> tag;
  std::optional<int64_t> as_of_millis;

  auto operator<=>(const TableName&) const = default;
};

/// A `TableSource` that can skip rows which fail a filter on its schema's field ids.
struct QueryTable {
  std::shared_ptr<arrow::Schema> schema;
  std::optional<int64_t> estimated_rows;
  std::function<std::function<BatchReader()>(const std::vector<int>& columns,
                                             const Predicate& filter)>
      scan;
};

/// Turns a user's query into one that `connection` can run. `open` is called once for each table,
/// so all its uses see one snapshot. Throws Error with kInvalidSql unless `text` is one SELECT.
std::string BindUserQuery(Database& database, Connection& connection, std::string text,
                          const std::function<QueryTable(const TableName&)>& open);

}  // namespace lakepact::sql
