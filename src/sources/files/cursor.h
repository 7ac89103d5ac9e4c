#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sources/files/part.h"
#include "sources/files/source.h"

namespace lakepact::source {

/// One pass over one input. Thread-safe: readers share it, and decode at the same time.
class Cursor {
 public:
  virtual ~Cursor() = default;
  /// As `Scan::Reader::Next`, for an empty `batch`. It leaves `batch.input` alone.
  virtual bool Next(Batch& batch) = 0;
  virtual double progress() const = 0;
  /// For the lone reader of a text file: the `begin` and `first_row` of a part that starts with the
  /// next record, if one can.
  virtual std::optional<Part> rest() const { return std::nullopt; }
};

/// A scan that opens each of `inputs` when a reader gets to it, so that no more are open than
/// there are readers. Readers take an input each, and share the last ones.
std::unique_ptr<Scan> ScanInputs(const std::vector<Input>& inputs,
                                 std::function<std::unique_ptr<Cursor>(size_t)> open);

}  // namespace lakepact::source
