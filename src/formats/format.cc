#include "formats/format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <ranges>

#include "support/base/text.h"

namespace lakepact::formats {
namespace {

constexpr std::array kDelimitedOptions = {Option::kEncoding, Option::kDelimiter, Option::kHeader};
constexpr std::array kJsonOptions = {Option::kEncoding};
constexpr std::array kWorkbookOptions = {Option::kHeader, Option::kSheet};
constexpr bool kGrows = true;

constexpr auto kFormats = std::to_array<FormatInfo>({
    {Format::kCsv, "csv", "CSV", "csv", Values::kText, kDelimitedOptions, kGrows},
    {Format::kTsv, "tsv", "TSV", "tsv tab", Values::kText, kDelimitedOptions, kGrows},
    {Format::kJson, "json", "JSON", "json", Values::kJson, kJsonOptions, kGrows},
    {Format::kJsonLines, "jsonl", "JSON Lines", "jsonl ndjson", Values::kJson, kJsonOptions,
     kGrows},
    {Format::kParquet, "parquet", "Parquet", "parquet pq", Values::kTyped},
    {Format::kOrc, "orc", "ORC", "orc", Values::kTyped},
    {Format::kAvro, "avro", "Avro", "avro", Values::kTyped, {}, kGrows},
    {Format::kArrow, "arrow", "Arrow IPC", "arrow arrows feather ipc", Values::kTyped},
    {Format::kXlsx, "xlsx", "Excel", "xlsx xlsm", Values::kText, kWorkbookOptions},
});
static_assert(std::ranges::all_of(kFormats,
                                  [](const FormatInfo& row) {
                                    return &row == &kFormats[static_cast<size_t>(row.format)];
                                  }),
              "the rows must be in the order of the enum");

constexpr std::string_view kCompressions = "gz gzip zst zstd bz2 xz";
constexpr std::string_view kArchives = "zip tar tgz tbz2 txz";

std::string_view LastExtension(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : name.substr(dot + 1);
}

}  // namespace

std::span<const FormatInfo> AllFormats() { return kFormats; }

const FormatInfo& InfoOf(Format format) { return kFormats.at(static_cast<size_t>(format)); }

bool Takes(Format format, Option option) {
  return std::ranges::contains(InfoOf(format).options, option);
}

std::string JoinNames(std::string_view separator) {
  return fmt::to_string(fmt::join(kFormats | std::views::transform(&FormatInfo::name), separator));
}

std::string ListTitles() {
  const auto all_but_last = std::span(kFormats).first(kFormats.size() - 1);
  return fmt::format("{} or {}",
                     fmt::join(all_but_last | std::views::transform(&FormatInfo::title), ", "),
                     kFormats.back().title);
}

std::optional<Format> FormatNamed(std::string_view name) {
  for (const FormatInfo& row : kFormats) {
    if (IsAmong(name, row.extensions)) return row.format;
  }
  return std::nullopt;
}

std::optional<Format> FormatOfPath(std::string_view path) {
  return FormatNamed(LastExtension(WithoutCompression(AsciiLower(path))));
}

std::string_view WithoutCompression(std::string_view name) {
  return IsAmong(LastExtension(name), kCompressions) ? name.substr(0, name.rfind('.')) : name;
}

bool IsNamedLikeArchive(std::string_view path) {
  return IsAmong(LastExtension(WithoutCompression(AsciiLower(path))), kArchives);
}

std::string DescribeExtensions() {
  return fmt::format(
      "the name must end in .{}, .zip or .tar, and then perhaps .gz, .zst, .bz2 or .xz",
      JoinNames(", ."));
}

}  // namespace lakepact::formats
