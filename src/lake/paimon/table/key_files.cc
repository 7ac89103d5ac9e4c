#include "lake/paimon/table/key_files.h"

#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/reconcile.h"

namespace lakepact::table {

KeyFiles::KeyFiles(const Binding& binding, const WriteOptions& options, Base base,
                   WriterShare share)
    : plan_(binding, options),
      base_(std::move(base)),
      overwrite_(options.overwrite),
      input_(options.memory_limit,
             [this](arrow::RecordBatchVector chunk) { Sort(std::move(chunk)); }) {
  plan_.share = share;
  if (!plan_.NeedsStoredRows()) return;
  lsm::RowOrder order = plan_.layout.order();
  order.key_columns = plan_.whole_key;
  order.version_columns = plan_.changes.columns();
  if (plan_.NeedsEveryRow()) order.key_columns.push_back(plan_.layout.sequence_column());
  plan_.memory_limit /= 2;
  by_key_.emplace(std::move(order), plan_.memory_limit);
}

void KeyFiles::Sort(arrow::RecordBatchVector chunk) {
  if (!by_key_) return Change().Add(std::move(chunk));
  if (overwrite_ && plan_.moves_keys()) {
    const paimon::TableSchema& schema = plan_.binding.schema;
    for (const auto& part :
         datafile::SplitByPartition(chunk, ColumnIndexes(schema.fields, schema.partition_keys))) {
      const std::scoped_lock lock(mutex_);
      replaced_[datafile::PartitionKey(part.partition)] = part.partition;
    }
  }
  by_key_->Add("", datafile::Join(std::move(chunk)), {});
}

KeyChange& KeyFiles::Change() {
  const std::scoped_lock lock(mutex_);
  if (!change_) change_ = std::make_unique<KeyChange>(plan_, overwrite_, base_());
  return *change_;
}

paimon::CommitRequest KeyFiles::Finish() {
  input_.Flush();
  KeyChange& change = Change();
  if (by_key_ && !by_key_->places().empty()) {
    for (const auto& [key, values] : replaced_) change.Replace(values);
    const std::vector<paimon::ManifestEntry> stored = change.RemainingFiles();
    Reconciler reconciler(plan_, stored, overwrite_);
    // Each chunk needs a pass over some of the table's keys, so the chunks are made large.
    Chunker sorted(
        plan_.memory_limit,
        [&](arrow::RecordBatchVector chunk) { change.Add(reconciler.Next(std::move(chunk))); },
        /*threads=*/1);
    sorted.Drain(by_key_->Read({}));
    sorted.Flush();
    change.Add(reconciler.Finish());
    rows_superseded_ = reconciler.rows_superseded();
  }
  return change.Finish();
}

paimon::CommitRequest KeyFiles::Redo() {
  if (const std::unique_ptr<KeyChange> stale = std::move(change_); !by_key_) {
    stale->Replay(input_);
  }
  return Finish();
}

}  // namespace lakepact::table
