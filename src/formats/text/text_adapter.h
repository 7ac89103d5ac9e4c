#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/input/adapter.h"

namespace lakepact::source {

/// What the adapters of text formats have in common.
class TextAdapter : public Adapter {
 public:
  /// There are no parts if the file is compressed or in another encoding, or if its records depend
  /// on those before them.
  std::vector<Part> Split(const OpenFile& file, const TextOptions& options, int64_t size,
                          Input& input) const final;
  Ending FindEnding(const OpenFile& file, const TextOptions& options) const final;

 protected:
  static constexpr size_t kEndingBlockSize = 256 << 10;

  /// `text` is the start of the file as UTF-8, and `rest` gives the remainder.
  virtual bool EndsInsideRecord(const OpenFile& file, const TextOptions& options, std::string text,
                                ByteStream& rest) const = 0;
};

}  // namespace lakepact::source
