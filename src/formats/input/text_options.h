#pragma once

// What a contract may say about how its text files are written.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A reader passed over part of a file, or chose between two ways to read it.
inline constexpr Code kIrregularFile{"irregular-file"};
/// A line above the header may be a row of data, which would be lost.
inline constexpr Code kDataAboveHeader{"data-above-header"};
/// A record could not be split into the file's columns.
inline constexpr Code kMalformedRecord{"malformed-record"};
}  // namespace lakepact::codes

namespace lakepact::source {

/// The settings that a reader's warning can point to. Each contract standard spells them its way.
enum class Setting { kNone, kHeaderRow, kSeparator, kTotalRow, kEmptyRow };

/// Takes a warning, which holds no value from the data. Any thread may call it, and a second scan
/// repeats the calls.
using Notify = std::function<void(Code code, std::string message, Setting remedy)>;

/// What becomes of a line of only separators and spaces that has the header's width. A spreadsheet
/// writes an empty row so, and a database a row of nulls.
enum class EmptyRows {
  kSkipped,
  kKept,
  /// It is malformed, and has the number that it has under `kKept`.
  kDoubted,
};

struct CsvSyntax {
  /// If empty, the header decides.
  std::string separator;
  std::optional<char> quote = '"';
  bool double_quote = true;
  std::optional<char> escape;
  /// If empty, the header decides.
  std::optional<bool> skip_initial_space;
  /// Ends a record, as LF, CRLF and CR always do.
  std::string terminator;
  /// Starts a line that is no record.
  std::string comment;
  /// A field that is null although it holds the escape character.
  std::string null_sequence;
  /// If not 0, the writer may not quote at all, as is usual in TSV. A line that has this many
  /// fields without regard to quotes is then a record, wherever its quotes would make it none.
  size_t unquoted_width = 0;
};

/// How a column spells, in text, the values that JSON or a workbook stores with their types.
struct JsonSpelling {
  std::string point = ".";
  std::string yes = "true";
  std::string no = "false";
  /// Arrays get `kJsonArrayMark` in front, which tells them from delimited lists.
  bool marks_arrays = false;
  /// Dates get `kIsoDateMark` in front, which says that the field's format does not apply to them.
  bool marks_dates = false;
};

inline constexpr std::string_view kJsonArrayMark = "\n";
inline constexpr std::string_view kIsoDateMark = "\t\n";

/// A record with more fields, or with more members at its top level, is malformed.
inline constexpr size_t kMaxFields = 100'000;

struct TextOptions {
  /// A name that `IsKnownEncoding` takes. If empty, a byte order mark decides, or it is UTF-8.
  std::string encoding;
  /// The columns of a file that has no header.
  std::vector<std::string> columns;
  /// The names by which to know the header among the first lines.
  std::vector<std::string> expected;
  /// Those of them that a record must fill, and those that hold numbers, dates or times.
  std::vector<std::string> required;
  std::vector<std::string> with_digits;
  /// May be empty.
  Notify notify;
  /// How much text is parsed at a time.
  size_t block_size = 4 << 20;
  /// That of the whole command, which sets how long a record may be.
  int64_t memory_limit = int64_t{1} << 30;

  CsvSyntax syntax;
  /// Whether the quote character is known to be in use, even between tabs.
  bool quote_is_stated = false;
  /// Rows count from 1, blank ones too. Without header rows the header is searched for.
  std::vector<int64_t> header_rows;
  std::string header_join = " ";
  std::vector<int64_t> comment_rows;
  /// Whether a last row that looks like a sum of the others is malformed, and so is a value that
  /// repeats the name of a file's only column.
  bool suspects_total = true;
  EmptyRows empty_rows = EmptyRows::kSkipped;
  /// The wanted columns in which an unquoted empty field is not null.
  std::vector<std::string> empty_is_text;
  /// Whether `NameUnnamedColumns` applies to the header, so that a rule can look at their values.
  bool names_unnamed_columns = false;

  /// Excel: the name of the sheet to read, or else its number from 1. Without either, the columns
  /// decide.
  std::string sheet;
  int64_t sheet_number = 0;
  /// Excel: the errors, such as `#N/A`, that stand for null.
  std::vector<std::string> null_values;
  /// Excel: the decimal mark for a column that is no field. If empty, it is a point.
  std::string decimal_char;
  /// A glob that chooses among the files in an archive. If empty, all of them are read.
  std::string member;

  /// JSON: the key of the top-level object that holds the records, if they are not at the top.
  std::string property;
  /// Whether the records may be arrays, of which the first is the header.
  bool array_records = false;
  /// If not empty, the only keys that count.
  std::vector<std::string> item_keys;
  /// By wanted column.
  std::map<std::string, JsonSpelling> spellings;
};

}  // namespace lakepact::source
