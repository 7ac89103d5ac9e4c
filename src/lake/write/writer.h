#pragma once

// The two ends of every write. Writers turn rows into files and describe them, and one committer
// stores those descriptions. An executor runs the writers: on this process's threads, or as the
// tasks of a cluster.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/write/commit.h"
#include "lake/write/options.h"
#include "support/base/wire.h"

namespace lakepact::table {

using Consumer = std::function<void(const std::shared_ptr<arrow::RecordBatch>&)>;

/// What a committer asks of writers in other processes.
struct WriteOrder {
  /// The name of the sink's connector.
  std::string connector;
  /// Every new file lies below this folder.
  std::string root;
  /// With 0, any writer may take any rows. Otherwise the rows of a key must meet: each task hands
  /// its rows to a `Router`, and then one writer runs for each of this many lanes.
  int lanes = 0;
  WriteOptions options;
  /// Only the connector can read this.
  std::string state;
  /// For scd2 and soft deletes, their settings. Otherwise empty.
  std::string history;
};
LAKEPACT_WIRE(WriteOrder, connector, root, lanes, options, state, history);

/// The durable files of one writer.
struct WrittenFiles {
  std::vector<std::string> paths;
  /// Only the committer can read this.
  std::string description;
  /// As in `CommitResult`.
  int64_t rows_superseded = 0;
  /// The size of the files in `paths`.
  int64_t bytes = 0;
};
LAKEPACT_WIRE(WrittenFiles, paths, description, rows_superseded, bytes);

/// Destroying a writer removes its files, unless they are kept.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Thread-safe. The columns are those of the table's `Definition`, in its order, typed as
  /// `ToArrowType` says; a top-level text column may be dictionary-encoded with int32 indexes.
  virtual void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) = 0;

  /// Thread-safe. For the writer of a lane: takes a parcel that a `Router` has sent there.
  virtual void Receive(std::string_view parcel);

  /// For a write that is `derived`: hands `consume` the rows that this writer's files will apply
  /// to, perhaps on several threads. Each row ends in its sequence number (int64) and its kind
  /// (int8), which is 1 for a row that the table remembers and hides from its readers.
  virtual void ReadStored(const Consumer& consume);

  /// Makes the files durable. After a lost race it is called again, and replaces them with files
  /// that are right for the table's newest state.
  virtual WrittenFiles Finish() = 0;

  virtual void KeepFiles(bool keep) = 0;
};

/// Sends the rows of one task to the lanes of their keys.
class Router {
 public:
  /// Must be thread-safe.
  using Post = std::function<void(int lane, std::string parcel)>;

  virtual ~Router() = default;

  /// As `Writer::Add`.
  virtual void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) = 0;
  /// Posts the rows that it still holds.
  virtual void Flush() = 0;
};

/// All the writers of one write, as their executor shows them to the committer. Destroying it
/// removes their files, unless they are kept.
class Writers {
 public:
  virtual ~Writers() = default;

  /// Finishes every writer under the committer's present `order`, and returns their files. An order
  /// with lanes may be finished again after a lost race. With `reroute` the rows may belong to
  /// other lanes by then, so they have to go through new routers first.
  virtual std::vector<WrittenFiles> Finish(bool reroute) = 0;

  /// Says whether a commit refers to the files of the last `Finish`, or may do so.
  virtual void KeepFiles(bool keep) = 0;
};

/// Stores the files of one write. Use it through a `Transaction`.
class Committer {
 public:
  virtual ~Committer() = default;

  /// A writer in this process, which takes all the rows. The committer must outlive it. Only a
  /// derived write may pass other `options` than those that the committer began with.
  virtual std::unique_ptr<Writer> NewWriter(const WriteOptions& options) = 0;

  /// For writers in other processes. It may change before each `Writers::Finish`.
  virtual WriteOrder order() const = 0;

  /// Collects the writers' files. It is called once, before the methods below.
  virtual void Prepare(Writers& writers) = 0;

  /// For an overwrite: the rows that it leaves in each partition, by `datafile::PartitionKey`.
  /// Nullopt if those are all the rows that were added.
  virtual std::optional<std::map<std::string, int64_t>> RowsByPartition() const = 0;

  /// As `Transaction::Commit`.
  virtual CommitResult Commit(Writers& writers, const CommitOptions& options) = 0;

  /// Does the upkeep that follows a commit, such as compaction, once the writers have freed their
  /// memory. Returns why that failed.
  virtual std::optional<Diagnostic> Tidy(int64_t /*snapshot_id*/) { return std::nullopt; }
};

}  // namespace lakepact::table
