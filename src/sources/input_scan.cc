#include "sources/input_scan.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace lakepact::source {
namespace {

class InputScan final : public Scan {
 public:
  InputScan(const std::vector<Input>& inputs, std::function<std::unique_ptr<Cursor>(size_t)> open)
      : inputs_(inputs), open_(std::move(open)) {
    for (size_t i = 0; i < inputs.size(); ++i) total_weight_ += Weight(i);
  }

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<InputReader>(*this); }

  double progress() const override {
    const std::scoped_lock lock(mutex_);
    double done = finished_weight_;
    for (const auto& slot : active_) done += slot->progress * Weight(slot->input);
    return total_weight_ == 0 ? 1 : std::min(done / total_weight_, 1.0);
  }

 private:
  struct Slot {
    size_t input = 0;
    std::mutex opening;
    std::unique_ptr<Cursor> cursor;
    std::atomic<double> progress = 0;
  };

  class InputReader final : public Reader {
   public:
    explicit InputReader(InputScan& scan) : scan_(scan) {}

    bool Next(Batch& batch) override {
      if (!slot_) slot_ = scan_.Advance(nullptr);
      for (; slot_; slot_ = scan_.Advance(slot_)) {
        Cursor& cursor = scan_.CursorOf(*slot_);
        batch = {.input = static_cast<int>(slot_->input)};
        if (!cursor.Next(batch)) continue;
        slot_->progress = cursor.progress();
        return true;
      }
      return false;
    }

   private:
    InputScan& scan_;
    std::shared_ptr<Slot> slot_;
  };

  // Retires `finished` and picks the reader's next input; null when none is left.
  std::shared_ptr<Slot> Advance(const std::shared_ptr<Slot>& finished) {
    const std::scoped_lock lock(mutex_);
    if (std::erase(active_, finished) > 0) finished_weight_ += Weight(finished->input);
    if (next_input_ < inputs_.size()) {
      active_.emplace_back(std::make_shared<Slot>())->input = next_input_++;
      return active_.back();
    }
    return active_.empty() ? nullptr : active_[joins_++ % active_.size()];
  }

  Cursor& CursorOf(Slot& slot) {
    const std::scoped_lock lock(slot.opening);
    if (!slot.cursor) slot.cursor = open_(slot.input);
    return *slot.cursor;
  }

  int64_t Weight(size_t input) const { return std::max<int64_t>(inputs_[input].size, 1); }

  const std::vector<Input>& inputs_;
  std::function<std::unique_ptr<Cursor>(size_t)> open_;
  int64_t total_weight_ = 0;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Slot>> active_;
  size_t next_input_ = 0;
  size_t joins_ = 0;
  int64_t finished_weight_ = 0;
};

}  // namespace

std::unique_ptr<Scan> ScanInputs(const std::vector<Input>& inputs,
                                 std::function<std::unique_ptr<Cursor>(size_t)> open) {
  return std::make_unique<InputScan>(inputs, std::move(open));
}

}  // namespace lakepact::source
