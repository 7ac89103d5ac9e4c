#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/table/append_origins.h"
#include "lakepact/iceberg/scan_task.h"
#include "lakepact/iceberg/table.h"
#include "run/cluster/table_order.h"

namespace lakepact::distributed {

/// An Iceberg scan task as the codec's bytes, for each partition spec among its files.
using EncodedTask = std::vector<std::pair<int, std::string>>;

EncodedTask EncodeTask(const iceberg::FileScanTask& task, const iceberg::Table& table);
iceberg::FileScanTask DecodeTask(const EncodedTask& task, const iceberg::Table& table);

LAKEPACT_WIRE(table::Piece, first, start, rows, holder);

/// One input of a source table.
struct TableRows {
  std::string path;
  int64_t rows = 0;
  std::string deletes;
  /// Their holders are indexes into `TableFiles::entries`.
  std::vector<table::Piece> pieces;
  /// A serialized bitmap of the positions to read. Empty for all the live rows.
  std::string only;
  std::map<size_t, std::string> gaps;
};
LAKEPACT_WIRE(TableRows, path, rows, deletes, pieces, only, gaps);

/// Some data files of a table that is a run's source.
struct TableFiles {
  /// A Paimon table's root, or an Iceberg table's metadata file.
  std::string location;
  /// These three are for Paimon. The snapshot is 0 if there is none.
  std::string schema;
  int64_t snapshot_id = 0;
  std::vector<paimon::ManifestEntry> entries;
  /// One for each input of an Iceberg table.
  std::vector<EncodedTask> tasks;
  std::vector<TableRows> inputs;
};
LAKEPACT_WIRE(TableFiles, location, schema, snapshot_id, entries, tasks, inputs);

}  // namespace lakepact::distributed
