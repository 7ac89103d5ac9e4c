#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "lake/write/writer.h"

namespace lakepact::table {

/// A committer and its writers. A failure ends it, so that part of the rows can never be committed.
/// Destroying it uncommitted removes its files.
class Transaction {
 public:
  Transaction(std::unique_ptr<Committer> committer, std::unique_ptr<Writers> writers);
  virtual ~Transaction() = default;

  /// Makes the data files durable, so that little is left to fail in `Commit`.
  void Prepare();

  /// After `Prepare`: as `Committer::RowsByPartition`.
  std::optional<std::map<std::string, int64_t>> RowsByPartition() const {
    return committer_->RowsByPartition();
  }

  /// After `Prepare`: the size of the files that the commit adds.
  int64_t bytes_written() const { return bytes_written_; }

  /// Commits all rows or none, durably, and creates the table if need be. Retries a lost race.
  /// Throws Error with kIo, kConflict or kRunIdReused (nothing committed) or kCommitUnknown.
  CommitResult Commit(const CommitOptions& options);

 protected:
  /// Thread-safe. Runs `action`, unless the transaction is prepared or has failed.
  void WhileOpen(const std::function<void()>& action);

 private:
  enum class State { kOpen, kPrepared, kEnded };

  int64_t bytes_written_ = 0;
  std::unique_ptr<Committer> committer_;
  /// Follows the committer, so that it is destroyed first.
  std::unique_ptr<Writers> writers_;
  State state_ = State::kOpen;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

/// A transaction whose one writer runs on the threads of this process.
class Write final : public Transaction {
 public:
  static std::unique_ptr<Write> Begin(std::unique_ptr<Committer> committer,
                                      const WriteOptions& options);

  /// As `Writer::Add`.
  void Add(const std::shared_ptr<arrow::RecordBatch>& batch, const BatchRole& role = {});

 private:
  Write(std::unique_ptr<Committer> committer, std::unique_ptr<Writers> writers, Writer& writer);

  /// The transaction owns it.
  Writer& writer_;
};

}  // namespace lakepact::table
