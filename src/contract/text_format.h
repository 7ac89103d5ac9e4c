#pragma once

// Where an asset's rows are and how their values are spelled as text. The keys and the defaults
// are those of Data Package. Equality ignores positions.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/server_system.h"
#include "support/base/node.h"

namespace lakepact::contract {

class Reader;

/// The mapping that settings were read from, kept only to point at its keys.
struct Written {
  Node node;
  friend bool operator==(const Written&, const Written&) { return true; }
};

/// Rows in the contract itself: a list of lists or of mappings, or the text of a file.
struct InlineData {
  Node node;
  friend bool operator==(const InlineData& a, const InlineData& b);
};

using Spellings = std::optional<std::vector<std::string>>;

struct Dialect {
  /// Empty to go by the file's name and header.
  std::string delimiter;
  std::string line_terminator = "\r\n";
  std::string quote_char = "\"";
  bool double_quote = true;
  std::string escape_char;
  std::optional<std::string> null_sequence;
  bool skip_initial_space = false;
  bool header = true;
  /// Row numbers start at 1.
  std::vector<int64_t> header_rows = {1};
  std::string header_join = " ";
  std::string comment_char;
  std::vector<int64_t> comment_rows;
  /// False if a line of only separators and spaces, with the header's width, is a row.
  std::optional<bool> skip_blank_rows;
  /// Without that setting, such a line is malformed instead of skipped. No contract states this: a
  /// command sets it where a row of nulls could be stored.
  bool doubts_blank_rows = false;
  /// JSON: the key that holds the rows, whether they are arrays or objects, and the keys to take.
  std::string property;
  std::string item_type;
  std::vector<std::string> item_keys;
  /// Spreadsheets and databases.
  std::string sheet_name;
  int64_t sheet_number = 1;
  std::string table;
  /// A glob that chooses among the files of an archive.
  std::string member;
  Written written;

  friend bool operator==(const Dialect&, const Dialect&) = default;
};

/// How a file's columns answer to the fields.
enum class FieldsMatch {
  /// By name, with the rules of a contract that does not say.
  kUnset,
  /// The same columns in the same order.
  kExact,
  kEqual,
  /// The file may have more columns.
  kSubset,
  /// The file may have fewer.
  kSuperset,
  kPartial,
};

/// How the whole input spells its values. What a field says of its own spelling comes first.
struct InputSpelling {
  /// `.` or `,`. The other one, a space or an apostrophe may then group thousands.
  std::string decimal_char;
  /// The pattern of a date, which a time may follow, in the JDK's syntax or in strptime's.
  std::string date_format;
  /// Texts that are null, besides those that are null anyway.
  std::vector<std::string> null_values;
  /// Texts such as `$` or `kg` that may stand before or after a number.
  std::vector<std::string> number_units;
  /// Whether `(5)` and `5-` are negative numbers.
  bool ledger_signs = false;
  /// One of `kRoundingNames`, for decimals, times and timestamps that have too many digits.
  std::string rounding;

  friend bool operator==(const InputSpelling&, const InputSpelling&) = default;
};

struct TextFormat : InputSpelling {
  /// Relative to the contract, or URLs.
  std::vector<std::string> paths;
  InlineData data;
  /// In lower case; empty to go by the file's name.
  std::string format;
  std::string compression;
  std::string encoding;
  Dialect dialect;
  /// The texts that stand for null, in each field that has no list of its own.
  Spellings missing_values;
  FieldsMatch fields_match = FieldsMatch::kUnset;
  Written written;

  friend bool operator==(const TextFormat&, const TextFormat&) = default;
};

/// A kind of value that has no type of its own in the model.
enum class ValueForm {
  kPlain,
  /// An integer of four digits.
  kYear,
  /// Text: `2024-02`, an ISO 8601 duration, `lon, lat`, `[lon, lat]` or `{"lon": 1, "lat": 2}`.
  kYearMonth,
  kDuration,
  kGeopoint,
  kGeopointArray,
  kGeopointObject,
  /// Objects.
  kGeojson,
  kTopojson,
  /// Binary.
  kBase64,
};

struct FieldSpelling {
  Spellings missing_values;
  std::string decimal_char = ".";
  std::string group_char;
  /// False if text such as a unit may stand before or after a number.
  bool bare_number = true;
  Spellings true_values;
  Spellings false_values;
  /// A strptime pattern, or `any`.
  std::string strptime;
  /// Not empty if an array is written as items between delimiters, not as JSON.
  std::string list_delimiter;
  ValueForm form = ValueForm::kPlain;
  /// What the field takes over from its asset, once a command binds it to an input.
  InputSpelling input;
  /// The database that the values come from, which a command takes from the contract's servers.
  System exporter = System::kNone;
  Written written;

  friend bool operator==(const FieldSpelling&, const FieldSpelling&) = default;
};

/// In ODCS, the settings are the value of this custom property of an asset or of a field.
inline constexpr std::string_view kTextProperty = "lakepact";

/// The readers take their own keys from `mapping`, which may be absent, and leave the others to
/// the caller's `Reader::CheckKeys`.
TextFormat ReadTextFormat(const Node& mapping, Reader& reader);
FieldSpelling ReadFieldSpelling(const Node& mapping, Reader& reader);
std::span<const std::string_view> TextFormatKeys();
std::span<const std::string_view> FieldSpellingKeys();

/// Whether the field itself says which marks its numbers have.
bool StatesMarks(const FieldSpelling& spelling);

/// A mapping of the settings that differ from their defaults; absent if none does.
Node WriteTextFormat(const TextFormat& format);
Node WriteFieldSpelling(const FieldSpelling& spelling);

}  // namespace lakepact::contract
