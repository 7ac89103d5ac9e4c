#pragma once

// Compares two sets of a table's rows by their keys, in bounded memory.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/tables/table_source.h"

namespace lakepact::source {

struct KeyedRows {
  const TableSource& table;
  TableFiles files;
  /// Columns of `table`.
  std::vector<size_t> key;
  /// Rows in which this column has this text do not count.
  std::optional<std::pair<size_t, std::string>> unless;
};

struct KeyDiff {
  /// The earlier rows whose keys are no longer there.
  TableFiles gone;
  /// If values were compared: the later rows that are new or differ, and whether any differs.
  TableFiles changed;
  bool has_updates = false;
};

/// Values can be compared only within one table. Nullopt if the keys are of unlike types.
std::optional<KeyDiff> CompareByKey(const KeyedRows& before, const KeyedRows& now,
                                    bool compare_values);

/// For each row, bytes that are equal exactly where the values in these `columns` are.
std::vector<std::string> SpellRows(std::span<const std::shared_ptr<arrow::Array>> columns,
                                   int64_t rows);

bool HasNulls(const TableSource& table, const TableFiles& files,
              const std::vector<size_t>& columns);

}  // namespace lakepact::source
