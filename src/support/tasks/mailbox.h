#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/io/spill_file.h"

namespace lakepact::distributed {

/// Bytes that the cluster carries to a task, or from one.
struct Piece {
  int address = 0;
  int tag = 0;
  std::string bytes;
};

/// Holds pieces in order: the first in memory, and the rest in a file that has no name.
class Mailbox {
 public:
  /// Thread-safe.
  void Put(Piece piece);

  /// Call these after the last `Put`. Thread-safe.
  size_t size() const { return slots_.size(); }
  Piece Get(size_t index) const;

 private:
  struct Slot {
    Piece piece;
    /// Of the bytes in the file, if they are there.
    int64_t offset = -1;
    size_t size = 0;
  };

  std::mutex mutex_;
  std::vector<Slot> slots_;
  int64_t memory_left_ = int64_t{64} << 20;
  std::optional<io::SpillFile> spill_;
};

}  // namespace lakepact::distributed
