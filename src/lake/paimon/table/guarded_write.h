#pragma once

#include <exception>
#include <functional>
#include <mutex>

#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/table.h"

namespace lakepact::table {

/// What writes to both kinds of table share: a failure ends the write, so that part of the rows can
/// never be committed; a commit is followed by compaction; and a table that was never created
/// leaves no folders.
class GuardedWrite : public Write {
 public:
  GuardedWrite(const GuardedWrite&) = delete;
  GuardedWrite& operator=(const GuardedWrite&) = delete;
  ~GuardedWrite() override;

  void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role) final;
  void Prepare() final;
  CommitResult Commit(const CommitOptions& options) final;

 protected:
  /// `binding` must outlive the write.
  explicit GuardedWrite(const Binding& binding) : binding_(binding) {}

  const Binding& binding() const { return binding_; }

 private:
  enum class State { kOpen, kPrepared, kEnded };

  virtual void AddRows(const arrow::RecordBatch& batch, const BatchRole& role) = 0;
  /// These two are called at most once, in this order.
  virtual void FinishFiles() = 0;
  virtual CommitResult CommitFiles(const CommitOptions& options) = 0;

  void WhileOpen(const std::function<void()>& action);

  const Binding& binding_;
  State state_ = State::kOpen;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace lakepact::table
