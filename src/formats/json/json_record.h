#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::source {

/// Splits JSON objects into their members, checking all of the text. Not thread-safe.
class JsonRecordParser {
 public:
  struct Member {
    std::string_view key;
    /// A string unescaped, null as nothing, and anything else as it is written.
    std::optional<std::string_view> value;
    bool is_string = false;
  };
  enum class Outcome { kObject, kArray, kOtherValue, kInvalid, kTooWide };

  JsonRecordParser();
  ~JsonRecordParser();

  /// `TextBuffer::kPadding` readable bytes must follow `text`. A comma may trail the last member of
  /// an object or an array, and the record itself.
  Outcome Parse(std::string_view text);
  /// The text of the last record, with spaces for its trailing commas.
  std::string_view text() const { return text_; }
  /// Those of the last object, or the last array's elements without keys. They last until the
  /// next `Parse`, and no longer than its text.
  std::vector<Member>& members() { return members_; }

 private:
  Outcome ParseStrictly(std::string_view text);

  struct Impl;
  std::unique_ptr<Impl> impl_;
  std::string_view text_;
  std::string mended_;
  std::vector<Member> members_;
};

}  // namespace lakepact::source
