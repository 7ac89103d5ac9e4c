#include "formats/text/text_cursor.h"

#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "formats/text/encoding.h"

namespace lakepact::source {
namespace {

constexpr int kMaxFlawsTold = 5;

class TextCursor final : public Cursor {
 public:
  TextCursor(TextBuffer buffer, std::unique_ptr<TextFormat> format, int64_t lines_taken,
             int64_t first_row, const TextOptions& options)
      : format_(std::move(format)),
        encoding_(options.encoding),
        notify_(options.notify),
        block_size_(options.block_size),
        memory_limit_(options.memory_limit),
        buffer_(std::move(buffer)),
        next_row_(first_row),
        next_line_(lines_taken + 1) {}

  bool Next(Batch& batch) override {
    try {
      while (true) {
        TextBlock block;
        const std::optional<int64_t> turn = Cut(block);
        if (!turn) return false;
        const bool has_decoded = HasDecoded(block.text);
        if (has_decoded) format_->Parse(block, batch);
        const std::unique_lock lock = AwaitTurn(*turn);
        if (!has_decoded) FailDecoding(block.text, next_line_, buffer_.path(), encoding_);
        Number(block, batch);
        if (batch.rows > 0) return true;
      }
    } catch (...) {
      const std::scoped_lock lock(order_mutex_);
      if (!failure_) failure_ = std::current_exception();
      turn_changed_.notify_all();
      throw;
    }
  }

  double progress() const override { return progress_; }

  std::optional<Part> rest() const override {
    if (!format_->CanResume()) return std::nullopt;
    return buffer_.offset().transform(
        [&](int64_t offset) { return Part{.begin = offset, .first_row = next_row_}; });
  }

 private:
  // Returns the block's place in the file, or nothing at the end.
  std::optional<int64_t> Cut(TextBlock& block) {
    const std::scoped_lock lock(cut_mutex_);
    // If this throws, the buffer is of no more use to the other readers.
    if (std::exchange(ended_, true)) return std::nullopt;
    buffer_.Fill(block_size_);
    size_t size = 0;
    while ((size = format_->Cut(buffer_.text(), buffer_.at_end(), block)) == 0 &&
           !buffer_.at_end()) {
      buffer_.Grow(memory_limit_);
    }
    block.text = buffer_.Take(size);
    ended_ = block.last = buffer_.at_end();
    progress_ = buffer_.progress();
    return blocks_cut_++;
  }

  // Waits only for readers that are parsing the earlier blocks right now.
  std::unique_lock<std::mutex> AwaitTurn(int64_t turn) {
    std::unique_lock lock(order_mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == turn || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    return lock;
  }

  // Ends the block's turn.
  void Number(const TextBlock& block, Batch& batch) {
    if (const auto& refusal = block.refusal) {
      const auto before = std::string_view(block.text).substr(0, refusal->offset);
      throw Error(codes::kIrregularFile,
                  fmt::format("{}, line {}: {}", buffer_.path(), next_line_ + CountLines(before),
                              refusal->problem),
                  std::string(refusal->hint));
    }
    format_->Finish(block);
    batch.first_row = next_row_;
    if (!block.skipped.empty() && batch.rows > 0) {
      batch.row_numbers.reserve(batch.rows);
      for (int64_t row = 0; row < batch.rows; ++row) {
        const auto gaps = std::ranges::upper_bound(block.skipped, row) - block.skipped.begin();
        batch.row_numbers.push_back(next_row_ + row + gaps);
      }
      batch.first_row = batch.row_numbers.front();
    }
    TellFlaws(block, batch);
    next_line_ += block.lines;
    next_row_ += batch.rows + std::ssize(block.skipped);
    ++turn_;
    turn_changed_.notify_all();
  }

  void TellFlaws(const TextBlock& block, const Batch& batch) {
    for (size_t i = 0; notify_ && i < block.flaws.size() && flaws_told_ < kMaxFlawsTold; ++i) {
      const auto before = std::string_view(block.text).substr(0, block.flaws[i].offset);
      notify_(
          codes::kMalformedRecord,
          fmt::format("{}, line {} (row {}): {}", buffer_.path(), next_line_ + CountLines(before),
                      batch.RowNumber(batch.malformed[i].index), batch.malformed[i].reason),
          block.flaws[i].remedy);
      ++flaws_told_;
    }
  }

  std::unique_ptr<TextFormat> format_;
  std::string encoding_;
  Notify notify_;
  size_t block_size_;
  int64_t memory_limit_;
  std::atomic<double> progress_ = 0;

  std::mutex cut_mutex_;
  TextBuffer buffer_;
  int64_t blocks_cut_ = 0;
  bool ended_ = false;

  std::mutex order_mutex_;
  std::condition_variable turn_changed_;
  int64_t turn_ = 0;
  int64_t next_row_;
  int64_t next_line_;
  int flaws_told_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Cursor> NewTextCursor(TextBuffer buffer, std::unique_ptr<TextFormat> format,
                                      int64_t lines_taken, int64_t first_row,
                                      const TextOptions& options) {
  return std::make_unique<TextCursor>(std::move(buffer), std::move(format), lines_taken, first_row,
                                      options);
}

}  // namespace lakepact::source
