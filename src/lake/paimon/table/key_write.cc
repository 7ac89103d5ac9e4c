#include "lake/paimon/table/key_write.h"

#include <utility>

#include "lake/paimon/table/guarded_write.h"
#include "lake/paimon/table/key_files.h"
#include "lake/paimon/table/key_versions.h"
#include "lake/paimon/table/partition_rows.h"
#include "lake/paimon/table/run_commit.h"

namespace lakepact::table {
namespace {

class KeyWrite final : public GuardedWrite {
 public:
  struct DerivedFrom {
    std::optional<paimon::Snapshot> snapshot;
  };

  KeyWrite(const Binding& binding, const WriteOptions& options,
           std::optional<DerivedFrom> derived_from)
      : GuardedWrite(binding),
        derived_from_(std::move(derived_from)),
        overwrite_(options.overwrite),
        files_(std::in_place, binding, options,
               [&binding] { return binding.store.LatestSnapshot(); }),
        versioner_(files_->plan(), options) {}

  std::optional<std::map<std::string, int64_t>> RowsByPartition() const override {
    return RowsAddedBy(request_, binding().paths);
  }

 private:
  void AddRows(const arrow::RecordBatch& batch, const BatchRole& role) override {
    versioner_.Add(batch, role, files_->input());
  }

  void FinishFiles() override { request_ = files_->Finish(); }

  CommitResult CommitFiles(const CommitOptions& options) override {
    bool is_current = overwrite_ == options.overwrite;
    CommitResult result;
    const auto attempt = [&] {
      if (!std::exchange(is_current, false)) request_ = files_->Redo(options.overwrite);
      if (derived_from_) {
        request_.base = derived_from_->snapshot;
        request_.isolation = paimon::Isolation::kTable;
      }
      result = CommitFilesOfRun(binding(), std::move(request_), options,
                                [&](bool keep) { files_->KeepFiles(keep); });
    };
    if (derived_from_) {
      attempt();
    } else {
      paimon::RedoIfStale(binding().schema, attempt, binding().settings.commit_timeout_millis);
    }
    if (!result.already_committed) result.rows_superseded = files_->rows_superseded();
    // The compaction that follows needs the memory.
    files_.reset();
    return result;
  }

  std::optional<DerivedFrom> derived_from_;
  bool overwrite_;
  std::optional<KeyFiles> files_;
  Versioner versioner_;
  paimon::CommitRequest request_;
};

}  // namespace

std::unique_ptr<Write> BeginKeyWrite(const Binding& binding, const WriteOptions& options) {
  return std::make_unique<KeyWrite>(binding, options, std::nullopt);
}

std::unique_ptr<Write> BeginDerivedWrite(const Binding& binding, const WriteOptions& options,
                                         const std::optional<paimon::Snapshot>& base) {
  return std::make_unique<KeyWrite>(binding, options, KeyWrite::DerivedFrom{base});
}

}  // namespace lakepact::table
