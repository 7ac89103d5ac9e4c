#include "formats/reading/record_ends.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "formats/csv/csv.h"
#include "formats/csv/csv_cut.h"
#include "formats/csv/csv_header.h"
#include "formats/csv/csv_split.h"
#include "formats/input/fingerprint.h"
#include "formats/json/json.h"
#include "formats/text/encoding.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr size_t kBlockSize = 256 << 10;
// DOS programs end a text with this.
constexpr char kEndOfText = '\x1a';

class FileStart final : public InputFile {
 public:
  FileStart(std::shared_ptr<const InputFile> file, int64_t size)
      : file_(std::move(file)), size_(size) {}

  int64_t size() const override { return size_; }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return file_->ReadAt(offset,
                         out.first(std::clamp<int64_t>(size_ - offset, 0, std::ssize(out))));
  }

 private:
  std::shared_ptr<const InputFile> file_;
  int64_t size_;
};

OpenFile StartOf(const OpenFile& source, int64_t size) {
  return {source.path, std::make_shared<const FileStart>(source.file, size)};
}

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

// A broken line of JSON Lines spoils no other, so only the last one counts.
bool EndsInsideJson(std::string text, ByteStream& rest, formats::Format format) {
  const std::string_view start = Trim(text);
  const bool is_one_array = start.starts_with('[') && Trim(start.substr(1)).starts_with('{');
  const bool by_line = format == formats::Format::kJsonLines && !is_one_array;
  JsonNesting nesting;
  for (; !text.empty(); text = ReadBytes(rest, kBlockSize)) {
    const size_t line_end = by_line ? text.rfind('\n') : std::string::npos;
    if (line_end != std::string::npos) nesting = {};
    nesting.Add(std::string_view(text).substr(line_end + 1));
  }
  return nesting.is_open();
}

size_t SizeOfWholeRecords(std::string_view text, const CsvSyntax& syntax) {
  if (IsUsual(syntax)) {
    std::vector<Span> misquoted;
    return CutCsv(text, syntax, /*at_end=*/false, misquoted);
  }
  size_t at = 0;
  for (CsvSplitter record(syntax); record.Split(text.substr(at), /*at_end=*/false);) {
    at += record.size();
  }
  return at;
}

bool EndsInsideCsv(std::string text, ByteStream& rest, const CsvSyntax& syntax) {
  while (true) {
    text.erase(0, SizeOfWholeRecords(text, syntax));
    // The reader refuses a record of this length itself.
    if (text.size() > kMaxQuotedSize) return false;
    const std::string more = ReadBytes(rest, std::max(kBlockSize, text.size()));
    if (more.empty()) break;
    text += more;
  }
  if (text.ends_with(kEndOfText)) text.pop_back();
  // A quote that is still open after whole records is a stray one.
  if (text.ends_with('\n') && JudgeQuotes(text, 0, text.size() - 1, syntax) == Quotes::kStray)
    return false;
  // A line end is known to be whole once something else follows it.
  text.append(syntax.terminator.size() + 2, ' ');
  return !Trim(std::string_view(text).substr(SizeOfWholeRecords(text, syntax))).empty();
}

bool EndsInsideParquet(const InputFile& file) {
  constexpr int64_t kSmallest = 12;
  if (file.size() < kSmallest) return true;
  std::array<char, 4> bytes{};
  const std::string_view magic(bytes.data(), file.ReadAt(file.size() - std::ssize(bytes), bytes));
  return magic != "PAR1" && magic != "PARE";
}

bool StartsWithLineEnd(const InputFile& file, int64_t offset) {
  char c = 0;
  return file.ReadAt(offset, {&c, 1}) == 1 && (c == '\n' || c == '\r');
}

int64_t CountRecords(const OpenFile& source, formats::Format format, const TextOptions& options) {
  Input input{.path = source.path, .format = format};
  const JsonLayout layout =
      format == formats::Format::kJson ? JsonLayout::kDocument : JsonLayout::kLines;
  const auto cursor = input.is_json() ? OpenJson(source, layout, {}, input, options)
                                      : OpenCsv(source, SeparatorOf(format), options, {});
  int64_t records = 0;
  for (Batch batch; cursor->Next(batch); batch = {}) records = batch.RowNumber(batch.rows - 1);
  return records;
}

}  // namespace

Ending FindEnding(const OpenFile& source, formats::Format format, const TextOptions& options) {
  const auto ending = [](bool inside) { return inside ? Ending::kInsideRecord : Ending::kWhole; };
  if (source.file->size() == 0) return Ending::kEmpty;
  if (format == formats::Format::kParquet) return ending(EndsInsideParquet(*Seekable(source)));
  const auto rest = DecodeText(OpenContent(source), source.path, options.encoding);
  std::string text = ReadBytes(*rest, kBlockSize);
  if (text.size() < kBlockSize && Trim(text).empty()) return Ending::kEmpty;
  if (format == formats::Format::kJson || format == formats::Format::kJsonLines) {
    return ending(EndsInsideJson(std::move(text), *rest, format));
  }
  TextOptions quiet = options;
  quiet.notify = nullptr;
  TextBuffer head(source, options.encoding);
  CsvSyntax syntax = TakeCsvHeader(head, SeparatorOf(format), quiet).syntax;
  if (syntax.separator.empty()) syntax.separator = SeparatorOf(format);
  return ending(EndsInsideCsv(std::move(text), *rest, syntax));
}

bool HasGrownFrom(const OpenFile& source, int64_t size, std::string_view digest) {
  return size < source.file->size() && DigestFile(*StartOf(source, size).file) == digest;
}

std::optional<int64_t> CountEarlierRecords(const OpenFile& source, formats::Format format,
                                           const TextOptions& options, int64_t size,
                                           std::string_view digest) {
  if (!HasGrownFrom(source, size, digest)) return std::nullopt;
  if (size == 0) return 0;
  // Some writers put the line end before a record.
  const int64_t end = size + (StartsWithLineEnd(*source.file, size) ? 1 : 0);
  if (format == formats::Format::kParquet ||
      FindEnding(StartOf(source, end), format, options) == Ending::kInsideRecord) {
    return std::nullopt;
  }
  return CountRecords(StartOf(source, size), format, options);
}

}  // namespace lakepact::source
