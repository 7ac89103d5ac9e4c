#include "run/plan/text_flags.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "contract/epoch.h"
#include "contract/model.h"
#include "contract/reader_options.h"
#include "contract/rounding.h"
#include "contract/spelled_values.h"
#include "contract/storage_type.h"
#include "formats/text/encoding.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using contract::Dialect;
using contract::TypeKind;

template <typename Visit>
void ForEachFlag(Visit visit) {
  visit("encoding", &TextFlags::encoding);
  visit("delimiter", &TextFlags::delimiter);
  visit("quote", &TextFlags::quote);
  visit("comment", &TextFlags::comment);
  visit("header-row", &TextFlags::header_row);
  visit("skip-row", &TextFlags::skip_rows);
  visit("keep-empty-rows", &TextFlags::keep_empty_rows);
  visit("skip-empty-rows", &TextFlags::skip_empty_rows);
  visit("sheet", &TextFlags::sheet);
  visit("member", &TextFlags::member);
  visit("decimal", &TextFlags::decimal);
  visit("date-format", &TextFlags::date_format);
  visit("null-value", &TextFlags::null_values);
  visit("number-unit", &TextFlags::number_units);
  visit("ledger-signs", &TextFlags::ledger_signs);
  visit("rounding", &TextFlags::rounding);
}

void Require(bool is_valid, std::string_view flag, std::string_view value, std::string hint) {
  if (is_valid) return;
  throw Error(codes::kInvalidArgument, fmt::format("{} does not take \"{}\"", flag, value),
              std::move(hint));
}

int64_t ParseRow(std::string_view flag, std::string_view text) {
  const int64_t row = ParseInt64(text).value_or(0);
  Require(row > 0, flag, text, "give the number of a row, counting from 1");
  return row;
}

// Some settings mean more when they are stated than when they are left at the same default.
void SetInDialect(Dialect& dialect, const std::string& key, const std::string& value) {
  std::vector<NodeEntry> entries(std::from_range, dialect.written.node.entries());
  std::erase_if(entries, [&](const NodeEntry& entry) { return entry.key.text() == key; });
  entries.push_back(
      {Node::Scalar(Node::Kind::kString, key), Node::Scalar(Node::Kind::kString, value)});
  dialect.written.node = Node::Mapping(std::move(entries));
}

void ApplyToDialect(const TextFlags& flags, Dialect& dialect) {
  if (const std::string& text = flags.delimiter; !text.empty()) {
    dialect.delimiter = text == "tab" || text == "\\t" ? "\t" : text;
    Require(text.find_first_of("\r\n") == std::string::npos, "--delimiter", text,
            "give characters that do not end a line");
  }
  if (!flags.quote.empty()) {
    dialect.quote_char = flags.quote == "none" ? "" : flags.quote;
    Require(dialect.quote_char.size() <= 1, "--quote", flags.quote,
            "give one ASCII character, or none");
    SetInDialect(dialect, "quoteChar", dialect.quote_char);
  }
  if (!flags.sheet.empty()) dialect.sheet_name = flags.sheet;
  if (!flags.member.empty()) dialect.member = flags.member;
  if (!flags.comment.empty()) dialect.comment_char = flags.comment;
  if (!flags.header_row.empty()) {
    dialect.header = true;
    dialect.header_rows = {ParseRow("--header-row", flags.header_row)};
    SetInDialect(dialect, "headerRows", flags.header_row);
  }
  if (flags.keep_empty_rows && flags.skip_empty_rows) {
    throw Error(codes::kInvalidArgument,
                "give only one of --keep-empty-rows and --skip-empty-rows");
  }
  if (flags.keep_empty_rows || flags.skip_empty_rows)
    dialect.skip_blank_rows = flags.skip_empty_rows;
  dialect.doubts_blank_rows |= flags.doubts_empty_rows;
  if (!flags.skip_rows.empty()) dialect.comment_rows.clear();
  for (const std::string& row : flags.skip_rows) {
    dialect.comment_rows.push_back(ParseRow("--skip-row", row));
  }
}

void ApplyToSpelling(const TextFlags& flags, contract::InputSpelling& input) {
  if (!flags.decimal.empty()) {
    Require(flags.decimal == "." || flags.decimal == ",", "--decimal", flags.decimal,
            "give a point or a comma");
    input.decimal_char = flags.decimal;
  }
  if (!flags.date_format.empty()) {
    try {
      if (!contract::EpochNamed(flags.date_format)) contract::ReadDateFormat(flags.date_format);
    } catch (const Error& error) {
      throw Error(codes::kInvalidArgument, fmt::format("--date-format: {}", error.what()),
                  error.diagnostic().hint);
    }
    input.date_format = flags.date_format;
  }
  if (!flags.null_values.empty()) input.null_values = flags.null_values;
  if (!flags.number_units.empty()) input.number_units = flags.number_units;
  input.ledger_signs |= flags.ledger_signs;
  if (!flags.rounding.empty()) {
    Require(std::ranges::contains(contract::kRoundingNames, flags.rounding), "--rounding",
            flags.rounding, "give half-up, half-even, down or none");
    input.rounding = flags.rounding;
  }
}

// Whether a pattern has the day before the month; nullopt if it starts with the year, or has none.
std::optional<bool> IsDayFirst(std::string_view pattern) {
  const bool is_strptime = pattern.contains('%');
  const size_t day = pattern.find(is_strptime ? "%d" : "d");
  const size_t month = pattern.find(is_strptime ? "%m" : "M");
  const size_t year = pattern.find_first_of("yYu");
  if (year == std::string_view::npos || year < std::max(day, month)) return std::nullopt;
  return day < month;
}

// The flag may be meant only for the fields that have no format.
void RequireOneOrder(std::string_view flag, const std::vector<contract::Field>& fields) {
  const auto format_of = [](const contract::Field& field) {
    return field.constraints.format ? field.constraints.format->text : field.spelling.strptime;
  };
  const std::optional<bool> wanted = IsDayFirst(flag);
  for (const contract::Field& field : fields) {
    const auto is_open = [&](const contract::Field& other) {
      return other.type.kind == field.type.kind && format_of(other).empty();
    };
    if (!wanted.has_value() || !contract::IsTemporal(field.type) ||
        IsDayFirst(format_of(field)) != !*wanted || std::ranges::none_of(fields, is_open)) {
      continue;
    }
    throw Error(
        codes::kInvalidArgument,
        fmt::format("--date-format would swap the day and the month that the contract gives "
                    "\"{}\"",
                    field.stored_name()),
        "change that field's format; or, for the other fields alone, set dateFormat on the "
        "asset in place of the flag");
  }
}

// A field's own spelling would otherwise come before the asset's.
void Overrule(const TextFlags& flags, contract::Field& field) {
  contract::FieldSpelling& spelling = field.spelling;
  if (!flags.decimal.empty() && contract::StatesMarks(spelling)) {
    spelling.decimal_char = ".";
    spelling.group_char.clear();
    spelling.written = {};
  }
  const TypeKind kind = field.type.kind;
  // A pattern says nothing of counts since 1970, nor their unit anything of patterns.
  const bool is_same_kind =
      contract::EpochNamed(flags.date_format).has_value() == contract::EpochOf(field).has_value();
  if (!flags.date_format.empty() && is_same_kind &&
      (kind == TypeKind::kDate || kind == TypeKind::kTimestamp)) {
    spelling.strptime.clear();
    field.constraints.format.reset();
    field.type.epoch.reset();
  }
  if (!flags.rounding.empty() &&
      (kind == TypeKind::kDecimal || kind == TypeKind::kTime || kind == TypeKind::kTimestamp)) {
    field.type.rounding = contract::Rounding::kNone;
  }
  for (contract::Field& child : field.type.children) Overrule(flags, child);
}

}  // namespace

void ApplyTextFlags(const TextFlags& flags, contract::Asset& asset) {
  if (flags == TextFlags()) return;
  RequireOneOrder(flags.date_format, asset.fields);
  Diagnostics told_by_the_source;
  contract::ApplyReaderOptions(asset, told_by_the_source);
  if (asset.execution.source) asset.execution.source->options = {};
  contract::TextFormat& format = asset.text_format;
  if (!flags.encoding.empty()) {
    Require(source::IsKnownEncoding(flags.encoding), "--encoding", flags.encoding,
            "give a name such as utf-8, windows-1252, iso-8859-2 or shift_jis");
    format.encoding = flags.encoding;
  }
  ApplyToDialect(flags, format.dialect);
  ApplyToSpelling(flags, format);
  for (contract::Field& field : asset.fields) Overrule(flags, field);
}

contract::TextFormat FormatOf(const TextFlags& flags) {
  contract::Asset asset;
  ApplyTextFlags(flags, asset);
  return std::move(asset.text_format);
}

// Null values and units add up, and come out sorted.
TextFlags Overlay(TextFlags flags, const TextFlags& earlier) {
  for (const auto list : {&TextFlags::null_values, &TextFlags::number_units}) {
    std::set<std::string> both(std::from_range, flags.*list);
    both.insert_range(earlier.*list);
    (flags.*list).assign_range(both);
  }
  const TextFlags unset;
  ForEachFlag([&](const char*, auto flag) {
    if (flags.*flag == unset.*flag) flags.*flag = earlier.*flag;
  });
  return flags;
}

// What quotes and empty rows change depends on the file, so `RequireSameRecords` counts it.
bool NumbersRecordsAlike(const TextFlags& a, const TextFlags& b) {
  return std::tie(a.comment, a.header_row, a.skip_rows, a.member) ==
         std::tie(b.comment, b.header_row, b.skip_rows, b.member);
}

std::string Serialize(const TextFlags& flags) {
  const TextFlags unset;
  Json json;
  ForEachFlag([&](const char* key, auto flag) {
    if (flags.*flag != unset.*flag) json[key] = flags.*flag;
  });
  return json.is_null() ? "" : JsonText(json);
}

TextFlags ParseTextFlags(std::string_view text) {
  TextFlags flags;
  if (text.empty()) return flags;
  try {
    const Json json = ReadJson(text);
    ForEachFlag([&](const char* key, auto flag) { flags.*flag = json.value(key, flags.*flag); });
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt, "the record of a run's text flags is damaged");
  }
  return flags;
}

}  // namespace lakepact::app
