#include "formats/text/text_buffer.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/csv/csv_split.h"
#include "formats/text/encoding.h"
#include "lakepact/diagnostic.h"

namespace lakepact::source {
namespace {

constexpr int64_t kMostMiB = 128;

// On its way into a file, a record can take twenty times its size.
int64_t LongestRecordMiB(std::string_view start, int64_t memory_limit) {
  if (memory_limit >= int64_t{1} << 30) return kMostMiB;
  // Several lines may be a quote that was left open, which is given up on only this far on.
  if (start.contains('\n')) return kMaxQuotedSize >> 20;
  return std::max<int64_t>((memory_limit / 32) >> 20, 4);
}

}  // namespace

TextPosition TextPosition::After(std::string_view text) const {
  const int64_t lines = std::ranges::count(text, '\n');
  if (lines == 0) return {line, column + std::ssize(text)};
  return {line + lines, static_cast<int64_t>(text.size() - text.rfind('\n'))};
}

int64_t CountLines(std::string_view text) {
  int64_t lines = std::ranges::count(text, '\n');
  for (size_t at = 0; (at = text.find('\r', at)) != std::string_view::npos;) {
    if (!text.substr(++at).starts_with('\n')) ++lines;
  }
  return lines;
}

TextBuffer::TextBuffer(const OpenFile& source, std::string_view encoding)
    : path_(source.path), stream_(DecodeText(OpenContent(source), source.path, encoding)) {}

TextBuffer::TextBuffer(const OpenFile& source, const Part& part)
    : path_(source.path), stream_(OpenRange(source, part.begin, part.end)) {}

std::optional<int64_t> TextBuffer::offset() const {
  // The last line end may be one that the file lacks.
  if (at_end_ && !text_.empty()) return std::nullopt;
  return stream_->position().transform([&](int64_t read) { return read - std::ssize(text_); });
}

void TextBuffer::Fill(size_t size) {
  const size_t held = text_.size();
  if (at_end_ || held >= size) return;
  text_.reserve(size + kPadding);
  // Not `resize`, which would write the whole block even for a tiny file.
  text_.resize_and_overwrite(size, [size](char*, size_t) { return size; });
  text_.resize(held + stream_->Read(std::span(text_).subspan(held)));
  at_end_ = text_.size() < size;
  if (at_end_ && !text_.empty() && !text_.ends_with('\n')) text_ += '\n';
}

void TextBuffer::Grow(int64_t memory_limit) {
  const int64_t record_mib = LongestRecordMiB(text_, memory_limit);
  const auto most = static_cast<size_t>((record_mib + 1) << 20);
  if (text_.size() >= most) {
    throw Error(
        codes::kCorrupt,
        fmt::format("cannot read {}: a record is longer than {} MiB", path_, record_mib),
        fmt::format(
            "check that the file is in the format that its name says, with one record a row{}",
            record_mib < kMostMiB ? ", or raise --memory-limit" : ""));
  }
  const size_t doubled = std::max<size_t>(text_.size() * 2, 64 << 10);
  Fill(doubled > most / 4 * 3 ? most : doubled);
}

std::string TextBuffer::Take(size_t size) {
  std::string taken = std::exchange(text_, text_.substr(size));
  taken.resize(size);
  taken.reserve(size + kPadding);
  return taken;
}

}  // namespace lakepact::source
