#include "formats/json/adapter.h"

#include <string>
#include <string_view>
#include <vector>

#include "formats/json/json.h"
#include "formats/text/text_adapter.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

// Follows brackets and strings alone, and leaves the rest of the syntax to the reader.
class JsonNesting {
 public:
  void Add(std::string_view text) {
    for (const char c : text) {
      if (in_string_) {
        in_string_ = escaped_ || c != '"';
        escaped_ = !escaped_ && c == '\\';
      } else if (c == '"') {
        in_string_ = true;
      } else if (c == '{' || c == '[') {
        ++depth_;
      } else if (c == '}' || c == ']') {
        --depth_;
      }
    }
  }

  bool is_open() const { return in_string_ || depth_ > 0; }

 private:
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

class JsonFiles final : public TextAdapter {
 public:
  explicit JsonFiles(JsonLayout layout) : layout_(layout) {}

  Heading ReadHeading(const OpenFile& /*file*/, const TextOptions& /*options*/) const override {
    return {};
  }

  std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& options,
                               const Selection& selection, Input& input) const override {
    return OpenJson(file, layout_, selection.columns, input, options, selection.part);
  }

 protected:
  // A broken line of JSON Lines spoils no other, so only the last one counts.
  bool EndsInsideRecord(const OpenFile& /*file*/, const TextOptions& /*options*/, std::string text,
                        ByteStream& rest) const override {
    const std::string_view start = Trim(text);
    const bool is_one_array = start.starts_with('[') && Trim(start.substr(1)).starts_with('{');
    const bool by_line = layout_ == JsonLayout::kLines && !is_one_array;
    JsonNesting nesting;
    for (; !text.empty(); text = ReadBytes(rest, kEndingBlockSize)) {
      const size_t line_end = by_line ? text.rfind('\n') : std::string::npos;
      if (line_end != std::string::npos) nesting = {};
      nesting.Add(std::string_view(text).substr(line_end + 1));
    }
    return nesting.is_open();
  }

 private:
  JsonLayout layout_;
};

}  // namespace

const Adapter& JsonAdapter() {
  static const JsonFiles kAdapter(JsonLayout::kDocument);
  return kAdapter;
}

const Adapter& JsonLinesAdapter() {
  static const JsonFiles kAdapter(JsonLayout::kLines);
  return kAdapter;
}

}  // namespace lakepact::source
