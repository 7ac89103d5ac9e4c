#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "lake/paimon/table/guarded_write.h"
#include "lake/paimon/table/key_change.h"
#include "lake/paimon/table/partition_rows.h"
#include "run/cluster/step.h"
#include "run/cluster/table_order.h"

namespace lakepact::distributed {

/// The driver's end of a write whose files tasks make. Destroying it removes every file that a
/// task has made and no commit has taken.
class GatheredWrite final : public table::GuardedWrite {
 public:
  /// `cluster` and `binding` outlive it. `width` tasks are to write a key table's buckets.
  GatheredWrite(Cluster& cluster, const table::Binding& binding, const table::WriteOptions& options,
                int width);

  /// For the tasks' `ShareWriter`s. They send pieces to as many addresses as it has `writers`.
  const TableOrder& order() const { return order_; }
  /// Takes what one of them has written.
  void Take(NewFiles files);
  /// `resend` has the tasks send the same rows again under `order()`, after a lost race.
  void set_resend(std::function<void()> resend) { resend_ = std::move(resend); }

  std::optional<std::map<std::string, int64_t>> RowsByPartition() const override {
    return table::RowsAddedBy(Request(), binding().paths);
  }

 private:
  void AddRows(const arrow::RecordBatch& batch, const table::BatchRole& role) override;
  void FinishFiles() override;
  table::CommitResult CommitFiles(const table::CommitOptions& options) override;

  void MoveToNewestBase();
  void WriteBuckets();
  paimon::CommitRequest Request() const;

  Cluster& cluster_;
  table::PartitionScope scope_;
  /// For a key table.
  std::optional<table::KeyPlan> plan_;
  /// The rows that were sent are right only for `base_`.
  bool routes_by_base_ = false;
  std::optional<paimon::Snapshot> base_;
  Ledger ledger_;
  TableOrder order_;
  std::function<void()> resend_;
  NewFiles files_;
};

/// Its task is the writer's index.
extern const Step<TableOrder, int, NewFiles> kWriteBuckets;

}  // namespace lakepact::distributed
