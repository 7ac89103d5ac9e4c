#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "lake/paimon/table/key_change.h"

namespace lakepact::table {

/// New data and index files of a key table. Destroying it removes them, unless they are kept.
class KeyFiles {
 public:
  /// Gives the snapshot that an attempt starts from. It is asked as late as can be, to give other
  /// writers little time to make the attempt stale.
  using Base = std::function<std::optional<paimon::Snapshot>()>;

  /// `binding` must outlive it. Where keys can move, there is one writer.
  KeyFiles(const Binding& binding, const WriteOptions& options, Base base, WriterShare share = {});

  const KeyPlan& plan() const { return plan_; }
  /// Takes versioned rows whose buckets are this writer's.
  Chunker& input() { return input_; }

  /// Makes the files durable.
  paimon::CommitRequest Finish();
  /// After `Finish`: gives the rows their buckets, numbers and files anew.
  paimon::CommitRequest Redo();

  /// These two are of the last attempt.
  int64_t rows_superseded() const { return rows_superseded_; }
  void KeepFiles(bool keep) { change_->KeepFiles(keep); }

 private:
  void Sort(arrow::RecordBatchVector chunk);
  KeyChange& Change();

  KeyPlan plan_;
  Base base_;
  bool overwrite_;
  Chunker input_;
  /// If the rows have to meet the stored ones, they are sorted by their whole key first.
  std::optional<Sorter> by_key_;
  /// The partitions of an overwrite's rows, if those can lose to rows in other partitions.
  std::map<std::string, std::vector<Datum>> replaced_;
  int64_t rows_superseded_ = 0;
  std::mutex mutex_;
  std::unique_ptr<KeyChange> change_;
};

}  // namespace lakepact::table
