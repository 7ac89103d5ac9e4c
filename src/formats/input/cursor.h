#pragma once

#include <optional>

#include "formats/input/batch.h"
#include "formats/input/part.h"

namespace lakepact::source {

/// One pass over one input. Thread-safe: readers share it, and decode at the same time.
class Cursor {
 public:
  virtual ~Cursor() = default;
  /// Decodes the next rows into an empty `batch`, and leaves `batch.input` alone. False at the end.
  /// It never waits for another reader's next call. Throws Error with kCorrupt or kIo.
  virtual bool Next(Batch& batch) = 0;
  virtual double progress() const = 0;
  /// For the lone reader of a text file: the `begin` and `first_row` of a part that starts with the
  /// next record, if one can.
  virtual std::optional<Part> rest() const { return std::nullopt; }
};

}  // namespace lakepact::source
