#include "lake/paimon/table/committer.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/shared_hashes.h"
#include "lake/paimon/table/key_plan.h"
#include "lake/paimon/table/key_router.h"
#include "lake/paimon/table/run_commit.h"
#include "lake/paimon/table/write_messages.h"
#include "lake/paimon/table/writers.h"
#include "support/io/cleanup.h"

namespace lakepact::table {
namespace {

void RemoveEmptyFolders(FileSystem& fs, const std::string& folder) {
  for (const FileInfo& entry : fs.List(folder)) {
    if (entry.is_directory) RemoveEmptyFolders(fs, entry.path);
  }
  io::TryDelete(fs, folder);
}

void RemoveUnbornTable(const Binding& binding) {
  if (binding.missing_folders.empty() || binding.store.LatestSchema()) return;
  FileSystem& fs = binding.store.fs();
  RemoveEmptyFolders(fs, binding.store.root());
  for (const std::string& folder : binding.missing_folders) io::TryDelete(fs, folder);
}

void NumberAppendedRows(std::vector<paimon::ManifestEntry>& files) {
  int64_t sequence = 0;
  for (paimon::ManifestEntry& entry : files) {
    entry.file.min_sequence_number = sequence;
    sequence += entry.file.row_count;
    entry.file.max_sequence_number = sequence - 1;
  }
}

class PaimonCommitter final : public Committer {
 public:
  PaimonCommitter(std::shared_ptr<const Binding> binding, const WriteOptions& options,
                  int max_lanes)
      : binding_(std::move(binding)),
        options_(options),
        scope_(options.partition, NeutralSchema(binding_->schema)) {
    if (binding_->schema.primary_keys.empty()) return;
    const KeyPlan plan(*binding_, options);
    isolation_ = options.derived ? paimon::Isolation::kTable : plan.IsolationOf(options.overwrite);
    // If the commit is valid only while the whole table stays unchanged, the buckets cannot be
    // written independently, so there is one lane.
    lanes_ = isolation_ == paimon::Isolation::kTable ? 1 : max_lanes;
    routes_by_base_ = lanes_ > 1 && RoutesByBase(*binding_, options);
    if (routes_by_base_) base_ = binding_->store.LatestSnapshotId();
  }

  PaimonCommitter(const PaimonCommitter&) = delete;
  PaimonCommitter& operator=(const PaimonCommitter&) = delete;
  ~PaimonCommitter() override {
    io::BestEffort([&] { RemoveUnbornTable(*binding_); });
  }

  std::unique_ptr<Writer> NewWriter(const WriteOptions& options) override {
    return NewPaimonWriter(binding_, options);
  }

  WriteOrder order() const override {
    return {.connector = kPaimonConnector,
            .root = binding_->store.root(),
            .lanes = lanes_,
            .options = options_,
            .state = Encode(OrderState::Of(*binding_, base_))};
  }

  void Prepare(Writers& writers) override { Collect(writers, /*again=*/false); }

  std::optional<std::map<std::string, int64_t>> RowsByPartition() const override {
    if (!has_key()) return std::nullopt;
    std::map<std::string, int64_t> rows;
    for (const paimon::ManifestEntry& entry : files_.data) {
      rows[datafile::PartitionKey(ValuesOf(entry.partition))] +=
          entry.file.row_count - entry.file.delete_row_count.value_or(0);
    }
    return rows;
  }

  CommitResult Commit(Writers& writers, const CommitOptions& options) override {
    if (!has_key()) return Attempt(writers, options);
    CommitResult result;
    bool is_current = true;
    const auto attempt = [&] {
      if (!std::exchange(is_current, false)) Collect(writers, /*again=*/true);
      result = Attempt(writers, options);
    };
    paimon::RedoIfStale(binding_->schema, attempt, binding_->settings.commit_timeout_millis);
    if (!result.already_committed) result.rows_superseded = rows_superseded_;
    return result;
  }

  std::optional<Diagnostic> Tidy(int64_t snapshot_id) override {
    // A compaction changes no row, so a dry run has nothing to learn from it.
    if (binding_->store.fs().is_dry_run()) return std::nullopt;
    Diagnostics findings;
    const lsm::CompactResult compacted =
        lsm::CompactAfterCommit(binding_->store, snapshot_id, findings);
    // This only saves space, and the files that it leaves go when their snapshots expire.
    io::BestEffort([&] {
      paimon::ShareHashFiles(binding_->store, binding_->schema, snapshot_id);
      if (!compacted.snapshot_id) return;
      paimon::ShareHashFiles(binding_->store, binding_->schema, *compacted.snapshot_id);
    });
    if (findings.all().empty()) return std::nullopt;
    return findings.all().front();
  }

 private:
  bool has_key() const { return lanes_ > 0; }

  std::vector<Datum> ValuesOf(const std::string& partition) const {
    return paimon::DeserializeRow(partition, binding_->paths.partition_types());
  }

  void Collect(Writers& writers, bool again) {
    // Rows that were routed by a snapshot's hash index are valid for that snapshot alone, so their
    // base moves only when they are routed again.
    if (lanes_ > 1 && (again || !routes_by_base_)) base_ = binding_->store.LatestSnapshotId();
    files_ = {};
    rows_superseded_ = 0;
    for (const WrittenFiles& written : writers.Finish(/*reroute=*/again && routes_by_base_)) {
      files_.Add(Decode<NewFiles>(written.description));
      rows_superseded_ += written.rows_superseded;
    }
    if (!has_key()) return NumberAppendedRows(files_.data);
    std::ranges::stable_sort(files_.data, {}, [](const paimon::ManifestEntry& entry) {
      return std::tie(entry.partition, entry.bucket);
    });
  }

  CommitResult Attempt(Writers& writers, const CommitOptions& options) const {
    paimon::CommitRequest request{.added = files_.data,
                                  .index_added = files_.index,
                                  .base = files_.base,
                                  .isolation = isolation_};
    if (options_.overwrite) {
      std::vector<std::vector<Datum>> partitions;
      partitions.reserve(files_.replaced.size());
      for (const std::string& partition : files_.replaced)
        partitions.push_back(ValuesOf(partition));
      request.replaced = scope_.Replaced(partitions);
    }
    if (!has_key()) AttachDeliveries(binding_->store, files_.deliveries, request);
    return CommitFilesOfRun(*binding_, std::move(request), options,
                            [&](bool keep) { writers.KeepFiles(keep); });
  }

  std::shared_ptr<const Binding> binding_;
  WriteOptions options_;
  PartitionScope scope_;
  paimon::Isolation isolation_ = paimon::Isolation::kNone;
  int lanes_ = 0;
  bool routes_by_base_ = false;
  // As `OrderState::base`.
  std::optional<int64_t> base_;
  NewFiles files_;
  int64_t rows_superseded_ = 0;
};

}  // namespace

std::unique_ptr<Committer> NewPaimonCommitter(std::shared_ptr<const Binding> binding,
                                              const WriteOptions& options, int max_lanes) {
  return std::make_unique<PaimonCommitter>(std::move(binding), options, max_lanes);
}

}  // namespace lakepact::table
