#include "check/cast/spelling.h"

#include <arrow/array/builder_binary.h>
#include <fmt/format.h>
#include <algorithm>

#include "check/cast/changed_text.h"
#include "check/cast/input_spelling.h"
#include "check/cast/loose.h"
#include "check/cast/value_forms.h"
#include "contract/reader_options.h"
#include "contract/spelled_values.h"
#include "contract/storage_type.h"
#include "formats/input/text_options.h"
#include "support/base/ascii.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::cast {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using contract::FieldSpelling;
using contract::TypeKind;
using Text = std::optional<std::string>;

template <typename Convert>
ScalarResult Rewrite(const arrow::Array& text, Convert convert) {
  const columnar::ValueBytes values(text);
  arrow::StringBuilder builder;
  ScalarResult result;
  for (int32_t row = 0; row < text.length(); ++row) {
    const bool present = text.IsValid(row) && !Trim(values[row]).empty();
    const Text value = present ? convert(values[row]) : std::nullopt;
    if (present && !value) result.failed.push_back(row);
    columnar::Check(value ? builder.Append(*value) : builder.AppendNull());
  }
  result.values = columnar::Unwrap(builder.Finish());
  return result;
}

Text PlainBoolean(std::string_view text, const FieldSpelling& spelling) {
  for (const bool value : {true, false}) {
    const contract::Spellings& own = value ? spelling.true_values : spelling.false_values;
    const auto& words = own ? *own : contract::DefaultBooleanWords(value);
    if (std::ranges::contains(words, text) || std::ranges::contains(words, Trim(text))) {
      return value ? "1" : "0";
    }
  }
  return std::nullopt;
}

Text ListAsJson(std::string_view text, std::string_view delimiter) {
  if (text.starts_with(source::kJsonArrayMark)) return std::string(text);
  std::string json = "[\"";
  while (!text.empty()) {
    if (text.starts_with(delimiter)) {
      json += "\",\"";
      text.remove_prefix(delimiter.size());
      continue;
    }
    const auto c = static_cast<unsigned char>(text.front());
    if (c < ' ' || c == '"' || c == '\\') {
      json += fmt::format("\\u{:04x}", c);
    } else {
      json += text.front();
    }
    text.remove_prefix(1);
  }
  return json + "\"]";
}

bool HasOwnNumbers(const FieldSpelling& spelling) {
  return !spelling.bare_number || !spelling.group_char.empty() || spelling.decimal_char != ".";
}

// A declared decimal point changes nothing in a column without any mark for thousands.
bool IsPlainAlready(const arrow::Array& text, const FieldSpelling& spelling) {
  const contract::InputSpelling& input = spelling.input;
  if (HasOwnNumbers(spelling) || input.decimal_char != "." || !input.number_units.empty() ||
      input.ledger_signs) {
    return false;
  }
  const std::shared_ptr<arrow::Buffer>& buffer = text.data()->buffers.back();
  const std::string_view bytes = buffer ? std::string_view(*buffer) : "";
  return IsAscii(bytes) && !bytes.contains(',') && !bytes.contains(' ') && !bytes.contains('\'');
}

Text DeclaredNumber(std::string_view text, const FieldSpelling& spelling) {
  const contract::InputSpelling& input = spelling.input;
  if (!SpellsNumbers(input)) return contract::PlainNumber(text, spelling);
  if (!spelling.bare_number && !input.decimal_char.empty()) {
    // Any unit goes first, since it may hold a point.
    const std::string other = input.decimal_char == "," ? "." : ",";
    return contract::PlainNumber(
        text, {.decimal_char = input.decimal_char, .group_char = other, .bare_number = false});
  }
  const Text plain = RespellNumber(text, input);
  return plain && HasOwnNumbers(spelling) ? contract::PlainNumber(*plain, spelling) : plain;
}

ScalarResult Convert(const ArrayPtr& text, const contract::Field& field) {
  const FieldSpelling& spelling = field.spelling;
  const TypeKind kind = field.type.kind;
  if (kind == TypeKind::kBoolean && (spelling.true_values || spelling.false_values)) {
    return Rewrite(*text, [&](std::string_view value) { return PlainBoolean(value, spelling); });
  }
  if (kind == TypeKind::kArray && !spelling.list_delimiter.empty()) {
    return Rewrite(*text,
                   [&](std::string_view v) { return ListAsJson(v, spelling.list_delimiter); });
  }
  if (IsNumber(kind) && (HasOwnNumbers(spelling) || SpellsNumbers(spelling.input))) {
    if (IsPlainAlready(*text, spelling)) return {.values = text};
    return Rewrite(*text, [&](std::string_view value) { return DeclaredNumber(value, spelling); });
  }
  if (IsTemporal(field.type) && !spelling.input.date_format.empty()) {
    const DateSpelling dates(spelling.input.date_format);
    return Rewrite(*text, [&](std::string_view value) { return dates.Respell(value); });
  }
  return {.values = text};
}

ArrayPtr WithoutWords(const ArrayPtr& text, const std::vector<std::string>& words) {
  if (words.empty()) return text;
  const Rows nulls = columnar::SelectBytes(
      *text, [&](std::string_view value) { return std::ranges::contains(words, value); });
  return nulls.empty() ? text : columnar::WithNulls(text, nulls);
}

void Reject(const Rows& rows, ScalarResult& result) {
  if (rows.empty()) return;
  result.values = columnar::WithNulls(result.values, rows);
  result.failed = columnar::Union(result.failed, rows);
}

// East Asian keyboards type digits and marks as wide as their own letters.
std::string Narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    const bool is_wide =
        text.size() >= 3 && text.starts_with("\xef\xbc") && text[2] >= '\x8b' && text[2] <= '\x99';
    narrow += is_wide ? static_cast<char>(text[2] - '\x8b' + '+') : text.front();
    text.remove_prefix(is_wide ? 3 : 1);
  }
  return narrow;
}

Text LooseNumber(std::string_view text) {
  const std::string narrow = Narrowed(text);
  NumberReadings readings = ReadLooseNumber(narrow);
  if (readings.is_ambiguous()) return std::nullopt;
  return readings.with_point ? std::move(readings.with_point) : std::move(readings.with_comma);
}

bool IsStated(const contract::Field& field) {
  const FieldSpelling& spelling = field.spelling;
  if (!spelling.input.decimal_char.empty() || !spelling.input.date_format.empty()) return true;
  return spelling.strptime != "any" &&
         (spelling.written.node.has_value() || !spelling.strptime.empty() ||
          (IsTemporal(field.type) && field.constraints.format));
}

}  // namespace

bool IsText(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY) {
    return IsText(*static_cast<const arrow::DictionaryType&>(type).value_type());
  }
  return arrow::is_string(type.id()) || type.id() == arrow::Type::STRING_VIEW;
}

bool IsNumber(TypeKind kind) {
  return kind == TypeKind::kInteger || kind == TypeKind::kFloat || kind == TypeKind::kDecimal;
}

const std::string& DecimalMark(const FieldSpelling& spelling) {
  return spelling.input.decimal_char.empty() ? spelling.decimal_char : spelling.input.decimal_char;
}

bool HasDecimalComma(const contract::Field& field) {
  return IsNumber(field.type.kind) && DecimalMark(field.spelling) == ",";
}

void InheritSpellings(contract::Asset& asset) {
  Diagnostics told_by_the_source;
  contract::ApplyReaderOptions(asset, told_by_the_source);
  for (contract::Field& field : asset.fields) {
    Inherit(asset.text_format, field);
    contract::Spellings& missing = field.spelling.missing_values;
    if (!missing) missing = asset.text_format.missing_values;
    if (const auto& sequence = asset.text_format.dialect.null_sequence) {
      if (!missing) missing.emplace(1);
      missing->push_back(*sequence);
    }
  }
}

ScalarResult Respell(const ArrayPtr& raw, const contract::Field& field) {
  const FieldSpelling& spelling = field.spelling;
  if (spelling == FieldSpelling{.exporter = spelling.exporter} || !IsText(*raw->type()))
    return {.values = raw};
  ArrayPtr text = columnar::Plain(raw);
  text = WithoutWords(text, spelling.input.null_values);
  Rows empty;
  if (const contract::Spellings& missing = spelling.missing_values) {
    text = WithoutWords(text, *missing);
    // The casts read an empty text as null, which this contract says it is not.
    const bool holds_text =
        field.type.kind == TypeKind::kString || field.type.kind == TypeKind::kBinary;
    if (!holds_text && !std::ranges::contains(*missing, "")) {
      empty = columnar::SelectBytes(*text, [](std::string_view value) { return value.empty(); });
    }
  }
  ScalarResult result = Convert(text, field);
  Reject(empty, result);
  Reject(RowsNotInForm(*result.values, spelling.form), result);
  if (spelling.form == contract::ValueForm::kBase64 && field.type.kind == TypeKind::kBinary) {
    result.values =
        columnar::Unwrap(Rewrite(*result.values, DecodeBase64).values->View(arrow::binary()));
  }
  return result;
}

ArrayPtr RespellLoosely(const ArrayPtr& text, const Rows& failed, const contract::Field& field) {
  const bool is_number = IsNumber(field.type.kind);
  if ((!is_number && !IsTemporal(field.type)) || IsStated(field) || !IsText(*text->type())) {
    return nullptr;
  }
  return ChangeText(columnar::Plain(text), failed, [&](std::string_view value) {
    Text plain = is_number ? LooseNumber(value) : ReadLooseDate(value).iso;
    if (plain == value) plain.reset();
    return plain;
  });
}

ArrayPtr SpellLiterals(const ArrayPtr& values, const std::vector<bool>& quoted,
                       const std::function<const contract::Field*(int32_t)>& field_of) {
  const columnar::ValueBytes texts(*values);
  const Rows literals = columnar::SelectRows(*values, [&](int32_t entry) {
    if (quoted[entry] || !texts[entry].contains('.')) return false;
    const contract::Field* const field = field_of(entry);
    return field != nullptr && IsNumber(field->type.kind) && DecimalMark(field->spelling) != ".";
  });
  auto entry = literals.begin();
  const ArrayPtr spelt = ChangeText(values, literals, [&](std::string_view text) -> Text {
    return std::string(text).replace(text.find('.'), 1, DecimalMark(field_of(*entry++)->spelling));
  });
  return spelt ? spelt : values;
}

}  // namespace lakepact::cast
