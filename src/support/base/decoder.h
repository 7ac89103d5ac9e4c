#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact {

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;
};

/// The mark that `text` starts with.
std::optional<ByteOrderMark> FindByteOrderMark(std::string_view text);

/// Turns one text into UTF-8, a piece at a time, through iconv. Not thread-safe.
class Decoder {
 public:
  /// Nullopt unless iconv knows the name, or the same with Python's punctuation.
  static std::optional<Decoder> For(std::string_view encoding);

  /// Decodes `bytes`, and leaves in it a last character that is not whole yet. What is not valid in
  /// the encoding comes out as invalid UTF-8, so that the caller can say where it is.
  std::string Decode(std::string& bytes, bool at_end);

 private:
  struct Close {
    void operator()(void* converter) const;
  };

  explicit Decoder(void* converter) : converter_(converter) {}

  std::unique_ptr<void, Close> converter_;
};

}  // namespace lakepact
