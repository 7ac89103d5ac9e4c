#include "support/tasks/cluster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <charconv>
#include <span>
#include <utility>

#include "support/base/wire.h"

namespace lakepact::distributed {
namespace {

constexpr std::string_view kMark = "lakepact-failure:";

}  // namespace

std::string MarkFailure(const Diagnostic& failure) {
  const std::string bytes =
      Encode(std::tuple(std::string(failure.code.name), failure.message, failure.hint));
  return fmt::format("{}\n{}{:02x};", failure.message, kMark,
                     fmt::join(std::as_bytes(std::span(bytes)), ""));
}

Error FailureIn(std::string_view report, std::string summary) {
  const size_t mark = report.rfind(kMark);
  const std::string_view digits = mark == report.npos ? "" : report.substr(mark + kMark.size());
  const size_t end = digits.find_first_not_of("0123456789abcdef");
  if (end == digits.npos || digits[end] != ';') {
    return {codes::kClusterFailed, std::move(summary), "the executors' logs tell more"};
  }
  std::string bytes;
  for (size_t at = 0; at + 1 < end; at += 2) {
    unsigned char byte = 0;
    std::from_chars(&digits[at], &digits[at + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  const auto [code, message, hint] =
      Decode<std::tuple<std::string, std::string, std::string>>(bytes);
  return {CodeNamed(code), message, hint};
}

}  // namespace lakepact::distributed
