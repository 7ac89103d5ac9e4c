#pragma once

// The writers of a sink as the tasks of a cluster.
//
// A task may be repeated after some lanes have taken its parcels and others have not. If it then
// routes other rows, as a transformation with `random()` would, rows are lost or doubled. So a task
// whose rows may vary sends each lane a digest of all the keys that it has routed, and the driver
// compares each lane's sum of these with its own.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lake/write/writer.h"
#include "support/tasks/ledger.h"
#include "support/tasks/step.h"

namespace lakepact::distributed {

struct SinkOrder {
  table::WriteOrder write;
  std::string ledger;
};
LAKEPACT_WIRE(SinkOrder, write, ledger);

struct TaskFiles {
  table::WrittenFiles files;
  /// The digest of the keys that a task has routed, or the sum of those that a lane has received.
  uint64_t routed = 0;
};
LAKEPACT_WIRE(TaskFiles, files, routed);

/// The driver's end. Destroying it removes every file that a task has made and no commit has taken.
class ClusterWriters final : public table::Writers {
 public:
  /// The arguments outlive it.
  ClusterWriters(FileSystem& fs, Cluster& cluster, const table::Committer& committer);

  /// For the `ScanWriter`s. They send parcels to as many addresses as it has lanes.
  SinkOrder order() const { return {committer_.order(), ledger_.id()}; }
  /// Takes what one of them has written.
  void Take(TaskFiles written);
  /// `resend` has the tasks send the same rows again under `order()`.
  void set_resend(std::function<void()> resend) { resend_ = std::move(resend); }

  std::vector<table::WrittenFiles> Finish(bool reroute) override;
  void KeepFiles(bool keep) override;

 private:
  Cluster& cluster_;
  const table::Committer& committer_;
  Ledger ledger_;
  std::function<void()> resend_;
  std::vector<table::WrittenFiles> files_;
  uint64_t routed_ = 0;
};

/// Takes the rows that one task has checked. It writes them, or sends them to their lanes.
class ScanWriter {
 public:
  /// `key_columns` are the columns that decide a row's lane, if the rows may vary. Otherwise it is
  /// empty.
  ScanWriter(const Worker& worker, const SinkOrder& order, std::vector<int> key_columns = {});

  /// As `table::Writer::Add`.
  void Add(const std::shared_ptr<arrow::RecordBatch>& rows, const table::BatchRole& role);
  /// Leaves the files to the driver.
  TaskFiles Finish();

 private:
  Mailbox& outbox_;
  int lanes_;
  std::vector<int> key_columns_;
  std::atomic<uint64_t> routed_ = 0;
  LedgerFileSystem fs_;
  /// One of the two.
  std::unique_ptr<table::Writer> writer_;
  std::unique_ptr<table::Router> router_;
};

/// Its task is the lane.
extern const Step<SinkOrder, int, TaskFiles> kWriteBuckets;

}  // namespace lakepact::distributed
