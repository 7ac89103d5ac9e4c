#pragma once

// Where a run's rows go. A connector (see sinks/all/connectors.h) opens a sink at a destination.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/write/writer.h"
#include "schemas/table/partitions.h"
#include "schemas/table/schema.h"

namespace lakepact::sink {

struct StoredPartition {
  std::vector<Datum> values;
  /// Between them they count the live rows, which may mean reading files. Call each once at most.
  std::vector<std::function<int64_t()>> counters;
};

/// By `datafile::PartitionKey`. A sink without partitions has one, unless it is empty.
using StoredPartitions = std::map<std::string, StoredPartition>;

/// Counts a file of the partition with these values in `all`.
void AddFile(std::vector<Datum> values, std::function<int64_t()> counter, StoredPartitions& all);

/// Calls its counters.
int64_t CountRows(const StoredPartition& partition);

/// What `count` gives, or `fallback` if its file is damaged or gone. An overwrite is a way to
/// replace such a file, so the damage must not stop it.
int64_t CountUnlessDamaged(int64_t fallback, const std::function<int64_t()>& count);

/// Where readers find the committed rows.
struct Published {
  /// The current metadata file of the table's view, if it has one.
  std::optional<std::string> view_metadata;
  /// The data files of a sink that is no table.
  std::vector<std::string> files;
};

/// What a commit has done to a destination, besides changing its rows.
struct Effects {
  bool created = false;
  std::vector<std::string> schema_changes;
  /// For a sink that is no table: its new data files, and those that are replaced or gone.
  std::vector<std::string> files_written;
  std::vector<std::string> files_replaced;
};

/// A destination that is bound to the `table::Definition` of one writer. Not thread-safe.
class Sink {
 public:
  virtual ~Sink() = default;

  /// What it has, or will have after the commit.
  virtual const table::Schema& schema() const = 0;

  virtual bool HasCommits() = 0;

  /// The commit that this run id made, however long ago.
  virtual std::optional<table::CommittedRun> FindRun(const std::string& id) = 0;

  /// What it holds now.
  virtual StoredPartitions ListPartitions() = 0;

  /// Reads partition values as a user types them. Throws Error with kInvalidArgument.
  virtual PartitionPattern ParsePartitions(
      const std::map<std::string, std::string>& named) const = 0;

  /// Throws Error if it is known already that the commit of `run` would be refused. A run asks
  /// before its quarantine takes any row.
  virtual void Admit(const table::RunIdentity& /*run*/, Diagnostics& /*findings*/) {}

  /// For a quarantine: makes it exist without a commit, unless it does. Returns whether it did so.
  virtual bool Create() { return false; }

  /// Lets upkeep find `place`, a quarantine other than its own, before bad rows go there.
  virtual void AnnounceQuarantine(const std::string& /*place*/) {}

  /// Throws Error with kConflict if it is being masked, dropped or renamed, or has been since it
  /// was opened. Its quarantine must then take no row either.
  virtual void RequireUndisturbed() {}

  /// The options that a new quarantine table takes over from this sink.
  virtual std::map<std::string, std::string> QuarantineOptions() const { return {}; }

  /// Begins a write, whose order has at most `max_lanes` lanes. The sink must outlive the result.
  virtual std::unique_ptr<table::Committer> NewCommitter(const table::WriteOptions& options,
                                                         int max_lanes) = 0;

  /// How `schema` differs from the stored one, as notices for after the commit.
  virtual std::vector<Diagnostic> evolution() const { return {}; }

  /// For a sink on a file system that `is_dry_run`, after its commit.
  virtual Effects effects() const = 0;

  /// Stores `schema` without a write. Does nothing if another writer came first.
  virtual void StoreSchema() {}

  /// Brings its views up to the newest commit. It is safe to repeat and to race.
  virtual Published Publish() = 0;

  /// Does the upkeep that is due after `Publish`, such as expiry. That may give the view a newer
  /// metadata file. A failure is a warning.
  virtual void Maintain(std::optional<std::string>& /*view_metadata*/, Diagnostics& /*findings*/) {}
};

}  // namespace lakepact::sink
