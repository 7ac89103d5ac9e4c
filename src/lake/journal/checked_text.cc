#include "lake/journal/checked_text.h"

#include <fmt/format.h>
#include <libdeflate.h>

namespace lakepact::table {
namespace {

std::string ChecksumLine(std::string_view text) {
  return fmt::format("{:08x}\n", libdeflate_crc32(0, text.data(), text.size()));
}

}  // namespace

std::string WithChecksum(std::string_view text) { return ChecksumLine(text).append(text); }

std::optional<std::string_view> CheckedText(std::string_view file) {
  const std::string_view text = file.substr(file.find('\n') + 1);
  return file.starts_with(ChecksumLine(text)) ? std::optional(text) : std::nullopt;
}

}  // namespace lakepact::table
