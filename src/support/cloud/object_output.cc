#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <semaphore>
#include <utility>

#include "support/cloud/bucket.h"
#include "support/io/cleanup.h"
#include "support/io/spill_file.h"

namespace lakepact::cloud {
namespace {

constexpr size_t kPartBytes = 8 << 20;
constexpr size_t kWaitingBytesInAll = 32 << 20;
constexpr int kPartsInFlight = 8;

std::atomic<size_t> all_waiting = 0;
std::counting_semaphore<kPartsInFlight> free_slots(kPartsInFlight);

// The right to have one part in flight, among all files.
class Slot {
 public:
  Slot() { free_slots.acquire(); }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { free_slots.release(); }
};

// The bytes of the next part. They wait on the local disk when many files are open.
class PartBuffer {
 public:
  ~PartBuffer() { all_waiting -= tail_.size(); }

  size_t size() const { return spilled_ + tail_.size(); }

  void Append(std::string_view bytes) {
    tail_ += bytes;
    const auto waiting = all_waiting += bytes.size();
    if (waiting <= kWaitingBytesInAll || tail_.size() < (64 << 10)) return;
    if (!spill_) spill_.emplace();
    spill_->Append(std::as_bytes(std::span(tail_)));
    spilled_ += TakeTail().size();
  }

  std::string Take() {
    if (!spill_) return TakeTail();
    std::string bytes;
    bytes.reserve(size());
    bytes.resize(std::exchange(spilled_, 0));
    spill_->Read(0, std::as_writable_bytes(std::span(bytes)));
    spill_.reset();
    bytes += TakeTail();
    return bytes;
  }

 private:
  std::string TakeTail() {
    all_waiting -= tail_.size();
    return std::exchange(tail_, {});
  }

  std::optional<io::SpillFile> spill_;
  size_t spilled_ = 0;
  std::string tail_;
};

class ObjectOutput final : public OutputFile {
 public:
  ObjectOutput(std::shared_ptr<WritableBucket> bucket, std::string key, std::string_view path)
      : bucket_(std::move(bucket)), key_(std::move(key)), path_(path) {}

  ~ObjectOutput() override {
    if (closed_) return;
    in_flight_.clear();  // Waits, since a part that lands after the abort would stay.
    if (!upload_.empty()) {
      io::BestEffort(
          [&] { bucket_->retry("delete", path_, [&] { bucket_->AbortUpload(key_, upload_); }); });
    }
    if (may_exist_) {
      io::BestEffort([&] { bucket_->retry("delete", path_, [&] { bucket_->Delete(key_); }); });
    }
  }

  void Write(std::string_view bytes) override {
    UnlessFailed([&] {
      size_ += std::ssize(bytes);
      while (!bytes.empty()) {
        if (buffer_.size() == kPartBytes) SendPart();
        const std::string_view piece = bytes.substr(0, kPartBytes - buffer_.size());
        buffer_.Append(piece);
        bytes.remove_prefix(piece.size());
      }
    });
  }

  void Close() override {
    if (closed_) return;
    UnlessFailed([&] { upload_.empty() ? SendWhole() : Complete(); });
    closed_ = true;
  }

 private:
  // A file that has lost a part must never be completed.
  template <typename Step>
  void UnlessFailed(const Step& step) {
    if (failure_) std::rethrow_exception(failure_);
    try {
      step();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  void SendWhole() {
    const std::string bytes = buffer_.Take();
    may_exist_ = true;
    bucket_->retry("write", path_, [&] { bucket_->Put(key_, bytes); });
  }

  void SendPart() {
    if (upload_.empty()) {
      upload_ = bucket_->retry("write", path_, [&] { return bucket_->BeginUpload(key_); });
    }
    auto slot = std::make_unique<Slot>();
    while (!in_flight_.empty() &&
           in_flight_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      Collect();
    }
    const int number = static_cast<int>(receipts_.size() + in_flight_.size()) + 1;
    // The slot and the bytes are parameters and not captures, so that they are freed as soon as the
    // request ends.
    const auto send = [this, number](std::unique_ptr<Slot>, std::string&& given) {
      const std::string bytes = std::move(given);
      return bucket_->retry("write", path_,
                            [&] { return bucket_->PutPart(key_, upload_, number, bytes); });
    };
    in_flight_.push_back(std::async(std::launch::async, send, std::move(slot), buffer_.Take()));
  }

  void Collect() {
    std::future<std::string> oldest = std::move(in_flight_.front());
    in_flight_.pop_front();
    receipts_.push_back(oldest.get());
  }

  void Complete() {
    SendPart();
    while (!in_flight_.empty()) Collect();
    may_exist_ = true;
    bucket_->retry("write", path_, [&] {
      if (bucket_->CompleteUpload(key_, upload_, receipts_)) return;
      // An attempt whose reply was lost may have completed it.
      const std::optional<Object> stored = bucket_->Head(key_);
      if (!stored || stored->size != size_) ThrowFault(true, "the store has lost the upload");
    });
  }

  std::shared_ptr<WritableBucket> bucket_;
  std::string key_;
  std::string path_;
  PartBuffer buffer_;
  int64_t size_ = 0;
  std::string upload_;
  std::vector<std::string> receipts_;
  std::deque<std::future<std::string>> in_flight_;
  std::exception_ptr failure_;
  bool may_exist_ = false;
  bool closed_ = false;
};

}  // namespace

std::unique_ptr<OutputFile> CreateObject(std::shared_ptr<WritableBucket> bucket, std::string key,
                                         std::string_view path) {
  return std::make_unique<ObjectOutput>(std::move(bucket), std::move(key), path);
}

}  // namespace lakepact::cloud
