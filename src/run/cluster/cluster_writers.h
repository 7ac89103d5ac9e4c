#pragma once

// The writers of a sink as the tasks of a cluster.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lake/write/writer.h"
#include "run/cluster/ledger.h"
#include "run/cluster/step.h"

namespace lakepact::distributed {

struct SinkOrder {
  table::WriteOrder write;
  std::string ledger;
};
LAKEPACT_WIRE(SinkOrder, write, ledger);

/// The driver's end. Destroying it removes every file that a task has made and no commit has taken.
class ClusterWriters final : public table::Writers {
 public:
  /// The arguments outlive it.
  ClusterWriters(FileSystem& fs, Cluster& cluster, const table::Committer& committer);

  /// For the `ScanWriter`s. They send parcels to as many addresses as it has lanes.
  SinkOrder order() const { return {committer_.order(), ledger_.id()}; }
  /// Takes what one of them has written.
  void Take(table::WrittenFiles files) { files_.push_back(std::move(files)); }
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
};

/// Takes the rows that one task has checked. It writes them, or sends them to their lanes.
class ScanWriter {
 public:
  ScanWriter(const Executor& executor, const SinkOrder& order);

  /// As `table::Writer::Add`.
  void Add(const std::shared_ptr<arrow::RecordBatch>& rows, const table::BatchRole& role);
  /// Leaves the files to the driver.
  table::WrittenFiles Finish();

 private:
  LedgerFileSystem fs_;
  /// One of the two.
  std::unique_ptr<table::Writer> writer_;
  std::unique_ptr<table::Router> router_;
};

/// Its task is the lane.
extern const Step<SinkOrder, int, table::WrittenFiles> kWriteBuckets;

}  // namespace lakepact::distributed
