#include "sources/files/standard_input.h"

#include <poll.h>
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "formats/input/fingerprint.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/spool.h"

namespace lakepact::source {
namespace {

std::shared_ptr<const io::Spool> CopyToEnd(int descriptor) {
  const auto spool = std::make_shared<io::Spool>();
  std::vector<char> buffer(256 << 10);
  for (ssize_t count = 0; (count = ::read(descriptor, buffer.data(), buffer.size())) != 0;) {
    if (count > 0) {
      spool->Append(std::span(buffer).first(count));
    } else if (errno == EAGAIN) {
      pollfd readable{.fd = descriptor, .events = POLLIN};
      ::poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      throw Error(codes::kIo, fmt::format("cannot read standard input: {}",
                                          std::generic_category().message(errno)));
    }
  }
  return spool;
}

SpooledInput ReadStandardInput() {
  if (::isatty(STDIN_FILENO) != 0) {
    throw Error(codes::kInvalidArgument, "standard input is a terminal",
                "pipe the data into the command, or name a file with --source");
  }
  const auto file = CopyToEnd(STDIN_FILENO);
  return {.content = {"standard input", file}, .digest = DigestFile(*file)};
}

}  // namespace

bool IsStandardInput(std::string_view location) {
  return location == "-" || location == "/dev/stdin";
}

const SpooledInput& StandardInput() {
  static const SpooledInput kInput = ReadStandardInput();
  return kInput;
}

formats::Format SniffText(const OpenFile& source) {
  std::string head = ReadBytes(*OpenContent(source), 1 << 20);
  // What is left is the same in every encoding, with or without a byte order mark.
  std::erase_if(head, [](unsigned char c) { return c == 0 || c >= 0x80; });
  const std::string_view text = Trim(head);
  if (text.starts_with('[')) {
    const std::string_view rest = Trim(text.substr(1));
    return rest.starts_with('{') || rest.starts_with(']') ? formats::Format::kJson
                                                          : formats::Format::kCsv;
  }
  if (!text.starts_with('{')) return formats::Format::kCsv;
  // A record that is spread over lines indents its members.
  const size_t end = text.find('\n');
  const bool one_a_line = end == text.npos || Trim(text.substr(0, end)).ends_with('}') ||
                          text.substr(end).starts_with("\n{");
  return one_a_line ? formats::Format::kJsonLines : formats::Format::kJson;
}

}  // namespace lakepact::source
