#include "lake/paimon/table/append_write.h"

#include <utility>

#include "lake/paimon/table/append_files.h"
#include "lake/paimon/table/guarded_write.h"
#include "lake/paimon/table/run_commit.h"

namespace lakepact::table {
namespace {

class AppendWrite final : public GuardedWrite {
 public:
  AppendWrite(const Binding& binding, const WriteOptions& options)
      : GuardedWrite(binding), files_(binding, options) {}

 private:
  void AddRows(const arrow::RecordBatch& batch, const BatchRole& role) override {
    files_.Add(batch, role);
  }

  void FinishFiles() override { files_.Finish(); }

  CommitResult CommitFiles(const CommitOptions& options) override {
    paimon::CommitRequest request = files_.Request(options.overwrite);
    AttachDeliveries(binding().store, files_.FindDeliveries(), request);
    return CommitFilesOfRun(binding(), std::move(request), options,
                            [&](bool keep) { files_.KeepFiles(keep); });
  }

  AppendFiles files_;
};

}  // namespace

std::unique_ptr<Write> BeginAppendWrite(const Binding& binding, const WriteOptions& options) {
  return std::make_unique<AppendWrite>(binding, options);
}

}  // namespace lakepact::table
