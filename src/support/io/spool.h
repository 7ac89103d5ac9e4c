#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "lakepact/file_system.h"
#include "support/io/spill_file.h"

namespace lakepact::io {

/// A private, encrypted copy of bytes that have to be read more than once, or out of order.
class Spool final : public InputFile {
 public:
  /// Not thread-safe, so append everything before reading.
  void Append(std::span<const char> bytes) {
    size_ = file_.Append(std::as_bytes(bytes)) + std::ssize(bytes);
  }

  int64_t size() const override { return size_; }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    out = out.first(std::clamp<int64_t>(size_ - offset, 0, std::ssize(out)));
    file_.Read(offset, std::as_writable_bytes(out));
    return out.size();
  }

 private:
  SpillFile file_;
  int64_t size_ = 0;
};

}  // namespace lakepact::io
