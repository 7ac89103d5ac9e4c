#pragma once

// Finds out whether a file is still being written, and whether it has only gained records. Each
// function reads all of a text file, and throws as its reader would.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/format.h"
#include "formats/input/adapter.h"

namespace lakepact::source {

Ending FindEnding(const OpenFile& source, formats::Format format, const TextOptions& options);

/// The file is longer than `size` bytes, and those have this `digest`.
bool HasGrownFrom(const OpenFile& source, int64_t size, std::string_view digest);

/// The number of records that the file had when it was `size` bytes with this `digest`. Nullopt
/// unless it has only gained further records since.
std::optional<int64_t> CountEarlierRecords(const OpenFile& source, formats::Format format,
                                           const TextOptions& options, int64_t size,
                                           std::string_view digest);

/// Compares what a file unpacks to with what it, or another packing of it, once unpacked to.
class ContentComparison {
 public:
  /// `location` names the file as `Input::location` does. `options` must outlive the comparison.
  ContentComparison(const OpenFile& source, std::string_view location, const TextOptions& options,
                    std::span<const Unpacked> earlier);

  bool is_same() const { return starts_alike_ && !has_more_; }
  /// Its last part has more bytes, or further members follow it.
  bool has_grown() const { return starts_alike_ && has_more_; }
  /// The number of the earlier records. Nullopt unless it has only gained further records.
  std::optional<int64_t> CountEarlierRecords(formats::Format format) const;

 private:
  const TextOptions& options_;
  /// As many as there were earlier.
  std::vector<OpenFile> parts_;
  Unpacked last_;
  bool starts_alike_ = false;
  bool has_more_ = false;
};

}  // namespace lakepact::source
