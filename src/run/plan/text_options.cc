#include "run/plan/text_options.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "check/cast/input_spelling.h"
#include "check/cast/spelling.h"
#include "contract/reader.h"
#include "contract/server_system.h"
#include "contract/storage_type.h"
#include "formats/text/encoding.h"

namespace lakepact::app {
namespace {

using contract::Asset;
using contract::Dialect;
using contract::TextFormat;
using source::Setting;

// For each setting, so that a folder of like files does not flood the terminal.
constexpr size_t kMaxWarnings = 5;

bool IsAnyName(std::string_view text, std::initializer_list<std::string_view> names) {
  return contract::FindName(text, names).has_value();
}

bool IsLineEnd(std::string_view text) { return IsAnyName(text, {"\r\n", "\n", "\r"}); }

void RefuseUnsupported(const TextFormat& format, Diagnostics& findings) {
  const Dialect& dialect = format.dialect;
  const auto require = [&](bool supported, std::string_view key, std::string hint) {
    if (supported) return;
    contract::Reader(findings).Fail(
        contract::Either(dialect.written.node[key], format.written.node[key]), codes::kUnsupported,
        fmt::format("this value of \"{}\" is not supported", key), std::move(hint));
  };
  const auto is_mark = [&](std::string_view text) {
    return text.empty() ||
           (text.size() == 1 && !IsLineEnd(text) && !dialect.delimiter.contains(text));
  };
  const std::string one_character = "use one ASCII character that is not in the delimiter";
  require(format.encoding.empty() || source::IsKnownEncoding(format.encoding), "encoding",
          "use a name such as utf-8, windows-1252, iso-8859-2 or shift_jis");
  require(
      IsAnyName(format.compression, {"", "no", "gz", "gzip", "zst", "zstd", "bz2", "xz", "zip"}),
      "compression", "unpack the file, or compress it with gzip, zstd, bzip2, xz or zip");
  require(dialect.delimiter.find_first_of("\r\n") == std::string::npos, "delimiter",
          "use characters that do not end a line");
  require(is_mark(dialect.quote_char), "quoteChar", one_character);
  require(is_mark(dialect.escape_char), "escapeChar", one_character);
  require(dialect.line_terminator != dialect.delimiter || dialect.delimiter.empty(),
          "lineTerminator", "use characters other than the delimiter");
  require(IsAnyName(dialect.item_type, {"", "object", "array"}), "itemType",
          "write object or array");
}

std::string HintFor(Setting setting, bool is_lakelogic) {
  const std::string_view where =
      is_lakelogic ? "in source.options"
                   : "in the dialect (ODCS: in the asset's \"lakepact\" custom property)";
  switch (setting) {
    case Setting::kHeaderRow:
      return fmt::format("to confirm or change that, pass --header-row, or set headerRows {}",
                         where);
    case Setting::kSeparator:
      return fmt::format(
          "mend the line; if the file is written that way, pass --delimiter, --quote or --comment, "
          "or set delimiter, quoteChar, escapeChar or commentChar {}",
          where);
    case Setting::kTotalRow:
      return fmt::format(
          "to skip it, pass --comment with its first word; if it is data, set commentRows: [] {}",
          where);
    case Setting::kEmptyRow:
      return fmt::format("pass --skip-empty-rows or --keep-empty-rows, or set skipBlankRows {}",
                         where);
    case Setting::kNone:
      break;
  }
  return {};
}

source::Notify WarnIn(Diagnostics& findings, bool is_lakelogic) {
  struct Told {
    std::mutex mutex;
    std::map<Setting, std::set<std::string>> messages;
  };
  return [&findings, is_lakelogic, told = std::make_shared<Told>()](Code code, std::string message,
                                                                    Setting remedy) {
    const std::scoped_lock lock(told->mutex);
    std::set<std::string>& messages = told->messages[remedy];
    if (messages.size() >= kMaxWarnings || !messages.insert(message).second) return;
    findings.Add({.code = code,
                  .severity = Severity::kWarning,
                  .message = std::move(message),
                  .hint = messages.size() == 1 ? HintFor(remedy, is_lakelogic) : ""});
  };
}

bool IsStated(const Dialect& dialect, std::string_view key) {
  return dialect.written.node[key].has_value();
}

source::CsvSyntax SyntaxOf(const Dialect& dialect) {
  const auto first = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text.front());
  };
  source::CsvSyntax syntax{
      .separator = dialect.delimiter,
      .quote = first(dialect.quote_char),
      .double_quote = dialect.double_quote,
      .escape = first(dialect.escape_char),
      .terminator = IsLineEnd(dialect.line_terminator) ? "" : dialect.line_terminator,
      .comment = dialect.comment_char,
      .null_sequence = dialect.null_sequence.value_or("")};
  if (IsStated(dialect, "skipInitialSpace")) syntax.skip_initial_space = dialect.skip_initial_space;
  // Spark's way to ask for doubled quotes.
  if (syntax.escape && syntax.escape == syntax.quote) {
    syntax.escape.reset();
    syntax.double_quote = true;
  }
  return syntax;
}

bool IsRequired(const contract::Field& field) { return field.required || !field.nullable; }

// Whether the field's format keeps a text in ISO 8601 from being read as such.
bool WouldMisreadIso(const contract::Field& field) {
  if (!contract::IsTemporal(field.type)) return false;
  if (field.constraints.format || !field.spelling.strptime.empty()) return true;
  const std::string& format = field.spelling.input.date_format;
  return !format.empty() && cast::DateSpelling(format).Respell("2001-02-03") != "2001-02-03";
}

void AddField(const contract::Field& field, const TextFormat& format,
              source::TextOptions& options) {
  const std::string& name = field.stored_name();
  const contract::FieldSpelling& spelling = field.spelling;
  options.expected.push_back(name);
  if (IsRequired(field)) options.required.push_back(name);
  if (cast::IsNumber(field.type.kind) || contract::IsTemporal(field.type)) {
    options.with_digits.push_back(name);
  }
  const contract::Spellings& missing =
      spelling.missing_values ? spelling.missing_values : format.missing_values;
  if (missing && !std::ranges::contains(*missing, "")) options.empty_is_text.push_back(name);

  const auto word = [](const contract::Spellings& words, const std::string& literal) {
    return !words || words->empty() || std::ranges::contains(*words, literal) ? literal
                                                                              : words->front();
  };
  const source::JsonSpelling json{.point = cast::DecimalMark(spelling),
                                  .yes = word(spelling.true_values, "true"),
                                  .no = word(spelling.false_values, "false"),
                                  .marks_arrays = !spelling.list_delimiter.empty(),
                                  .marks_dates = WouldMisreadIso(field)};
  if (json.point != "." || json.yes != "true" || json.no != "false" || json.marks_arrays ||
      json.marks_dates) {
    options.spellings[name] = json;
  }
}

}  // namespace

// The value of a partition column may come from the name of a folder.
void SettleEmptyRows(const contract::Contract& contract, Asset& asset) {
  const auto needs_a_cell = [&](const contract::Field& field) {
    return IsRequired(field) && !std::ranges::contains(asset.partition_by, field.stored_name());
  };
  Dialect& dialect = asset.text_format.dialect;
  if (dialect.skip_blank_rows.has_value() || std::ranges::any_of(asset.fields, needs_a_cell))
    return;
  if (contract::SystemOf(contract.servers) != contract::System::kNone) {
    dialect.skip_blank_rows = false;
  } else {
    dialect.doubts_blank_rows = true;
  }
}

source::EmptyRows EmptyRowsOf(const Dialect& dialect) {
  using enum source::EmptyRows;
  if (dialect.skip_blank_rows.has_value()) return *dialect.skip_blank_rows ? kSkipped : kKept;
  return dialect.doubts_blank_rows ? kDoubted : kSkipped;
}

source::TextOptions TextOptionsFor(const Asset& asset, Diagnostics& findings) {
  const TextFormat& format = asset.text_format;
  const Dialect& dialect = format.dialect;
  RefuseUnsupported(format, findings);
  // Only a Data Package, or a contract made from one, says how fields match.
  const bool is_tabular =
      format.fields_match != contract::FieldsMatch::kUnset || format.data.node.has_value();
  source::TextOptions options{.encoding = format.encoding,
                              .notify = WarnIn(findings, asset.execution.native),
                              .syntax = SyntaxOf(dialect),
                              .quote_is_stated = IsStated(dialect, "quoteChar"),
                              .header_join = dialect.header_join,
                              .comment_rows = dialect.comment_rows,
                              .suspects_total = !IsStated(dialect, "commentRows"),
                              .empty_rows = EmptyRowsOf(dialect),
                              .sheet = dialect.sheet_name,
                              .null_values = format.null_values,
                              .decimal_char = format.decimal_char,
                              .member = dialect.member,
                              .property = dialect.property,
                              .array_records = dialect.item_type.empty()
                                                   ? is_tabular
                                                   : IsAnyName(dialect.item_type, {"array"}),
                              .item_keys = dialect.item_keys};
  options.names_unnamed_columns = asset.execution.schema_policy.unknown_fields ==
                                  contract::SchemaPolicy::UnknownFields::kQuarantine;
  if (IsStated(dialect, "headerRows") || dialect.header_rows != Dialect().header_rows) {
    options.header_rows = dialect.header_rows;
  }
  if (IsStated(dialect, "sheetNumber") || dialect.sheet_number != Dialect().sheet_number) {
    options.sheet_number = dialect.sheet_number;
  }
  if (format.missing_values) options.null_values.append_range(*format.missing_values);
  for (const contract::Field& field : asset.fields) AddField(field, format, options);
  if (!dialect.header || dialect.header_rows.empty()) options.columns = options.expected;
  return options;
}

}  // namespace lakepact::app
