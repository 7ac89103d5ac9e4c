#include "lake/paimon/table/guarded_write.h"

#include "lake/paimon/lsm/compact.h"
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

}  // namespace

GuardedWrite::~GuardedWrite() {
  io::BestEffort([&] { RemoveUnbornTable(binding_); });
}

void GuardedWrite::Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) {
  WhileOpen([&] { AddRows(*batch, role); });
}

void GuardedWrite::Prepare() {
  if (state_ == State::kPrepared) return;
  WhileOpen([&] { FinishFiles(); });
  state_ = State::kPrepared;
}

CommitResult GuardedWrite::Commit(const CommitOptions& options) {
  Prepare();
  state_ = State::kEnded;
  CommitResult result = CommitFiles(options);
  if (result.already_committed) return result;
  Diagnostics findings;
  lsm::CompactAfterCommit(binding_.store, result.snapshot_id, findings);
  if (!findings.all().empty()) result.compaction_failure = findings.all().front();
  return result;
}

// Other threads get the same error, since the caller may report any one of them.
void GuardedWrite::WhileOpen(const std::function<void()>& action) {
  if (const std::lock_guard lock(mutex_); failure_) std::rethrow_exception(failure_);
  if (state_ != State::kOpen) throw Error(codes::kInternal, "this write has ended already");
  try {
    action();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    throw;
  }
}

}  // namespace lakepact::table
