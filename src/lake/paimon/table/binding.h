#pragma once

#include <string>
#include <vector>

#include "lake/paimon/paths.h"
#include "lake/paimon/stats.h"
#include "lake/paimon/store.h"
#include "lake/paimon/table/options.h"
#include "lake/paimon/table/table.h"
#include "lake/rows/conform.h"

namespace lakepact::table {

/// All that a write needs to know of its table, checked before any row is written.
struct Binding {
  /// Throws as `Table::Bind` does.
  static Binding Make(FileSystem& fs, const Location& location, Definition definition,
                      Diagnostics& findings);

  /// To an existing table, for rows that have its own columns.
  static Binding Of(const paimon::Store& store, const paimon::TableSchema& schema);

  /// Has the writer's batches come with these columns.
  void Give(std::vector<DataField> given);

  paimon::Store store;
  paimon::TableSchema schema;
  /// `schema` was not stored when the table was bound.
  bool is_new = false;
  /// The folders down to the table's own that did not exist then, innermost first.
  std::vector<std::string> missing_folders;
  /// The table's options, with those that this write replaces.
  paimon::Options write_options;
  WriteSettings settings;
  paimon::DataPaths paths;
  paimon::StatsWriter stats;
  Conformer conformer;
  /// If `schema` is yet to follow the stored one, what changes.
  std::vector<Diagnostic> evolution;
};

/// Warns if the table has a view and a column with field id 0, as those that Java creates do.
void WarnOfIdZero(const paimon::TableSchema& schema, Diagnostics& findings);

}  // namespace lakepact::table
