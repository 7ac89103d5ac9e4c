#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::lsp {

/// A message's body, or why its header is of no use.
struct Frame {
  std::string body;
  std::string problem;
};

/// Cuts a byte stream into messages. After any damage it goes on at the next `Content-Length`
/// line, also one that lies inside a body whose length was overstated.
class FrameReader {
 public:
  /// The frames that `bytes` complete.
  std::vector<Frame> Feed(std::string_view bytes);

 private:
  /// Both return false when they need more bytes.
  bool ReadHeaderLine(std::vector<Frame>& frames);
  bool ReadBody(std::vector<Frame>& frames);

  std::string buffer_;
  /// The start of the line or the body that is being read.
  size_t start_ = 0;
  /// Line ends before this have been looked at.
  size_t scanned_ = 0;
  bool in_header_ = false;
  bool in_body_ = false;
  std::optional<size_t> length_;
};

/// `body` with its header.
std::string WithHeader(std::string_view body);

}  // namespace lakepact::lsp
