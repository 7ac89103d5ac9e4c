#pragma once

// What a Paimon table's committer and its writers tell each other.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/commit.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/wired_files.h"
#include "lake/write/writer.h"
#include "schemas/table/wire.h"

namespace lakepact::table {

inline constexpr const char* kPaimonConnector = "paimon";

/// The `WriteOrder::state`. It carries the committer's binding, since the table need not exist yet.
struct OrderState {
  static OrderState Of(const Binding& binding, std::optional<int64_t> base);

  std::shared_ptr<const Binding> Bind(FileSystem& fs, const std::string& root) const;
  /// Throws Error with kConflict if it is gone.
  std::optional<paimon::Snapshot> ReadBase(const paimon::Store& store) const;

  std::string schema;
  /// The columns of the write's batches.
  std::vector<DataField> given;
  paimon::Options write_options;
  /// The snapshot that all lanes start from. A sole writer starts from the newest.
  std::optional<int64_t> base;
};
LAKEPACT_WIRE(OrderState, schema, given, write_options, base);

LAKEPACT_WIRE(Deliveries, runs, gaps);

/// The `WrittenFiles::description`.
struct NewFiles {
  /// Those that `request` adds.
  static NewFiles Of(paimon::CommitRequest request, const Binding& binding);

  WrittenFiles Describe(const Binding& binding) const;
  /// Takes over the files of another writer.
  void Add(NewFiles other);

  std::vector<paimon::ManifestEntry> data;
  std::vector<paimon::IndexEntry> index;
  /// The serialized partitions that they replace in an overwrite.
  std::vector<std::string> replaced;
  /// For an append table.
  Deliveries deliveries;
  /// For a key table: the snapshot that their buckets and sequence numbers are right for.
  std::optional<paimon::Snapshot> base;
};
LAKEPACT_WIRE(NewFiles, data, index, replaced, deliveries, base);

}  // namespace lakepact::table
