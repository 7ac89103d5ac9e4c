#include "lake/write/transaction.h"

#include <utility>

namespace lakepact::table {
namespace {

class OneWriter final : public Writers {
 public:
  explicit OneWriter(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

  std::vector<WrittenFiles> Finish(bool /*reroute*/) override { return {writer_->Finish()}; }
  void KeepFiles(bool keep) override { writer_->KeepFiles(keep); }

 private:
  std::unique_ptr<Writer> writer_;
};

// Notes the size of the files of the last `Finish`.
class MeasuredWriters final : public Writers {
 public:
  MeasuredWriters(std::unique_ptr<Writers> writers, int64_t& bytes)
      : writers_(std::move(writers)), bytes_(bytes) {}

  std::vector<WrittenFiles> Finish(bool reroute) override {
    std::vector<WrittenFiles> written = writers_->Finish(reroute);
    bytes_ = 0;
    for (const WrittenFiles& files : written) bytes_ += files.bytes;
    return written;
  }
  void KeepFiles(bool keep) override { writers_->KeepFiles(keep); }

 private:
  std::unique_ptr<Writers> writers_;
  int64_t& bytes_;
};

}  // namespace

Transaction::Transaction(std::unique_ptr<Committer> committer, std::unique_ptr<Writers> writers)
    : committer_(std::move(committer)),
      writers_(std::make_unique<MeasuredWriters>(std::move(writers), bytes_written_)) {}

void Transaction::Prepare() {
  if (state_ == State::kPrepared) return;
  WhileOpen([&] { committer_->Prepare(*writers_); });
  state_ = State::kPrepared;
}

CommitResult Transaction::Commit(const CommitOptions& options) {
  Prepare();
  state_ = State::kEnded;
  CommitResult result = committer_->Commit(*writers_, options);
  writers_.reset();
  if (!result.already_committed) result.compaction_failure = committer_->Tidy(result.snapshot_id);
  return result;
}

// Other threads get the same error, since the caller may report any one of them.
void Transaction::WhileOpen(const std::function<void()>& action) {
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

std::unique_ptr<Write> Write::Begin(std::unique_ptr<Committer> committer,
                                    const WriteOptions& options) {
  std::unique_ptr<Writer> owned = committer->NewWriter(options);
  Writer& writer = *owned;
  return std::unique_ptr<Write>(
      new Write(std::move(committer), std::make_unique<OneWriter>(std::move(owned)), writer));
}

Write::Write(std::unique_ptr<Committer> committer, std::unique_ptr<Writers> writers, Writer& writer)
    : Transaction(std::move(committer), std::move(writers)), writer_(writer) {}

void Write::Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) {
  WhileOpen([&] { writer_.Add(batch, role); });
}

}  // namespace lakepact::table
