#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/commit.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/wired_files.h"
#include "run/cluster/ledger.h"
#include "support/base/wire.h"

namespace lakepact::distributed {

LAKEPACT_WIRE(table::Arrival::Overtaker, name, first, span);
LAKEPACT_WIRE(table::Arrival, name, first, span, snapshot_id, rank, modified_ms, overtakers,
              earlier_parts);
LAKEPACT_WIRE(table::WriteOptions, memory_limit, partition, order_by, overwrite, may_lack_columns,
              arrivals, replays);

/// The driver's binding to a table, which need not exist yet, and one write to it.
struct TableOrder {
  std::string root;
  /// The table's, and one whose fields are those of the write's batches.
  std::string schema;
  std::string given;
  paimon::Options write_options;
  table::WriteOptions options;
  std::string ledger;
  /// For a key table: the snapshot to start from, and how many tasks share out the buckets.
  std::optional<int64_t> base;
  int writers = 0;
};
LAKEPACT_WIRE(TableOrder, root, schema, given, write_options, options, ledger, base, writers);

TableOrder OrderFor(const table::Binding& binding, const table::WriteOptions& options,
                    const Ledger& ledger);

/// The files that one task has written.
struct NewFiles {
  std::vector<paimon::ManifestEntry> data;
  std::vector<paimon::IndexEntry> index;
  /// The serialized partitions that they replace in an overwrite.
  std::vector<std::string> replaced;
  /// For an append table.
  table::Deliveries deliveries;
};
LAKEPACT_WIRE(table::Deliveries, runs, gaps);
LAKEPACT_WIRE(NewFiles, data, index, replaced, deliveries);

/// A task's end of a `TableOrder`.
class OrderedTable {
 public:
  /// The arguments outlive it. Throws as `LedgerFileSystem` does.
  OrderedTable(FileSystem& fs, const TableOrder& order);

  const table::Binding& binding() const { return binding_; }
  /// Throws Error with kConflict if it is gone.
  std::optional<paimon::Snapshot> ReadBase() const;

  /// Leaves the files of `request` to the driver.
  NewFiles HandOver(paimon::CommitRequest request);

 private:
  const TableOrder& order_;
  LedgerFileSystem fs_;
  table::Binding binding_;
};

}  // namespace lakepact::distributed
