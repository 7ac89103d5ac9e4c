#include "front/lsp/framing.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdint>

#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

constexpr std::string_view kLengthField = "content-length:";
constexpr size_t kMaxLengthLine = 64;
constexpr int64_t kMaxBodyBytes = int64_t{256} << 20;

// Where a length field begins that runs to the end of `line`. Valid JSON has none, since a string
// ends before its line does.
std::optional<size_t> FindLengthField(std::string_view line) {
  size_t from = line.size() - std::min(line.size(), kMaxLengthLine);
  from += line.substr(from).find_last_of("\"\n") + 1;
  const size_t at = AsciiLower(line.substr(from)).rfind(kLengthField);
  return at == std::string::npos ? std::nullopt : std::optional(from + at);
}

}  // namespace

std::vector<Frame> FrameReader::Feed(std::string_view bytes) {
  buffer_ += bytes;
  std::vector<Frame> frames;
  while (in_body_ ? ReadBody(frames) : ReadHeaderLine(frames)) {
  }
  buffer_.erase(0, start_);
  scanned_ -= start_;
  start_ = 0;
  return frames;
}

bool FrameReader::ReadHeaderLine(std::vector<Frame>& frames) {
  const size_t end = buffer_.find('\n', scanned_);
  if (end == std::string::npos) {
    scanned_ = buffer_.size();
    start_ = std::max(start_, scanned_ - std::min(scanned_, kMaxLengthLine));
    return false;
  }
  const std::string_view line = Trim(std::string_view(buffer_).substr(start_, end - start_));
  start_ = scanned_ = end + 1;
  if (const auto field = FindLengthField(line)) {
    const int64_t length = ParseInt64(Trim(line.substr(*field + kLengthField.size()))).value_or(-1);
    length_ = length >= 0 && length <= kMaxBodyBytes ? std::optional<size_t>(length) : std::nullopt;
  }
  if (line.empty() && in_header_) {
    in_body_ = length_.has_value();
    if (!in_body_) {
      frames.push_back(
          {.problem = fmt::format("the header has no Content-Length from 0 to {}", kMaxBodyBytes)});
    }
  }
  in_header_ = !line.empty();
  return true;
}

bool FrameReader::ReadBody(std::vector<Frame>& frames) {
  size_t end = start_ + *length_;
  // A header may begin just before the stated end.
  const std::string_view reach = std::string_view(buffer_).substr(0, end + kMaxLengthLine);
  for (size_t at = 0; (at = reach.find('\n', scanned_)) != std::string_view::npos;) {
    scanned_ = at + 1;
    if (const auto field = FindLengthField(reach.substr(start_, at - start_))) {
      end = std::min(end, start_ + *field);
      break;
    }
  }
  scanned_ = reach.size();
  if (end > buffer_.size()) return false;
  frames.push_back({.body = buffer_.substr(start_, end - start_)});
  start_ = scanned_ = end;
  in_body_ = false;
  length_.reset();
  return true;
}

std::string WithHeader(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

}  // namespace lakepact::lsp
