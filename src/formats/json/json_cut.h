#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/text/text_buffer.h"
#include "lakepact/diagnostic.h"

namespace lakepact::source {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

/// Where the string that opens at `open` has its closing quote; npos if it has none.
size_t FindJsonStringEnd(std::string_view text, size_t open);

/// The size of the whole lines that `text` starts with. Adds those that are not blank to `records`.
size_t CutJsonLines(std::string_view text, std::vector<Span>& records);

/// Whether a file that starts with `text` is one array of objects, rather than a record a line.
bool IsOneArray(std::string_view text);

/// Finds the records of a JSON file, a piece at a time: the elements of its top-level array, or
/// its top-level objects. It checks only what lies between records.
class JsonCutter {
 public:
  /// With a `property`, the records are the array under that key of the top-level object.
  JsonCutter(std::string path, std::string property)
      : path_(std::move(path)),
        property_(std::move(property)),
        expect_(property_.empty() ? Expect::kStart : Expect::kHolder) {}

  /// The size of the whole records that `text` starts with, which are added to `records`. The next
  /// call goes on from there. Throws Error with kCorrupt.
  size_t Cut(std::string_view text, bool at_end, std::vector<Span>& records);
  /// Where the next call's text starts.
  TextPosition position() const { return position_; }

 private:
  enum class Expect {
    kHolder,
    kMember,
    kStart,
    kObject,
    kFirstElement,
    kElement,
    kComma,
    kNothing
  };

  bool TakeHolder(std::string_view text, bool at_end, size_t& at);
  bool TakePunctuation(char c);
  std::string_view Objection(char c) const;

  std::string path_;
  std::string property_;
  Expect expect_;
  TextPosition position_;
};

/// Throws Error with kCorrupt.
[[noreturn]] void FailJson(std::string_view path, TextPosition position, std::string_view problem);

}  // namespace lakepact::source
