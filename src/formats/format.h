#pragma once

// The formats of files. Help, completion, detection and refusals all come from this one table.
// It links nothing of the engine; reading/adapters.cc says which adapter reads each format.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lakepact::formats {

enum class Format { kCsv, kTsv, kJson, kJsonLines, kParquet, kOrc, kAvro, kArrow, kXlsx };

/// How a format's values reach the casts.
enum class Values {
  /// As text, in the columns that a header names.
  kText,
  /// As text, in records that each name their own columns.
  kJson,
  /// In the types that the file declares.
  kTyped,
};

/// A group of reader settings that only some formats have a use for.
enum class Option { kEncoding, kDelimiter, kHeader, kSheet };

struct FormatInfo {
  Format format;
  /// As a flag or a contract spells it.
  std::string_view name;
  /// As a sentence spells it.
  std::string_view title;
  /// In lower case, without their dots, and separated by spaces. Each also serves as a name.
  std::string_view extensions;
  Values values;
  std::span<const Option> options;
  /// A writer can add records to a finished file without changing the bytes that it has.
  bool can_grow = false;
};

std::span<const FormatInfo> AllFormats();
const FormatInfo& InfoOf(Format format);
bool Takes(Format format, Option option);

/// The names of all formats, with `separator` between them.
std::string JoinNames(std::string_view separator);

/// Their titles, as in `CSV, TSV or JSON`.
std::string ListTitles();

/// The format with this name or extension, given in lower case.
std::optional<Format> FormatNamed(std::string_view name);

/// The format that the extension names, in any case and before an ending such as `.gz`.
std::optional<Format> FormatOfPath(std::string_view path);

/// `name`, which is in lower case, without an ending such as `.gz`.
std::string_view WithoutCompression(std::string_view name);

/// Whether the extension is that of a zip or tar archive, in any case.
bool IsNamedLikeArchive(std::string_view path);

/// Tells a user which names the files of a source may have.
std::string DescribeExtensions();

}  // namespace lakepact::formats
