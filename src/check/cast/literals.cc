#include "check/cast/literals.h"

#include <re2/re2.h>
#include <algorithm>
#include <utility>

#include "check/cast/bytes.h"
#include "check/cast/json_text.h"
#include "check/cast/properties.h"
#include "check/cast/spelling.h"
#include "contract/storage_type.h"
#include "support/base/database_dates.h"
#include "support/base/number.h"
#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/to_text.h"

namespace lakepact::cast {
namespace {

using contract::Field;
using contract::TypeKind;
using Text = std::optional<std::string>;

constexpr int kMaxLiteralDepth = 128;
constexpr std::string_view kSpace = " \t\r\n\v\f";

bool HasShape(const Field& field) { return !field.type.children.empty(); }

bool IsPythonWord(std::string_view word) {
  static constexpr std::string_view kWords[] = {"None", "True", "False", "nan", "inf", "-inf"};
  return std::ranges::contains(kWords, word) || Number::Parse(word);
}

// The field of the value under `key`, or null for a property that is not declared.
const Field* ValueOf(const Field* parent, std::string_view key) {
  if (parent == nullptr) return nullptr;
  const std::vector<Field>& children = parent->type.children;
  if (parent->type.kind != TypeKind::kObject) return &children.back();
  const std::optional<size_t> property = FindProperty(parent->type, key);
  return property ? &children[*property] : nullptr;
}

// A place in a literal, and the JSON for what lies before it.
class Scanner {
 protected:
  Scanner(std::string_view text, ByteSpelling bytes) : rest_(text), bytes_(bytes) {}

  void SkipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size())); }

  bool Take(char c) {
    SkipSpace();
    return TakePrefix(rest_, c);
  }

  std::string_view TakeUntil(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Reads up to `close`, and puts the commas into the JSON.
  template <typename ReadItem>
  bool ReadItems(char delimiter, char close, ReadItem read_item) {
    if (Take(close)) return true;
    while (read_item()) {
      if (!Take(delimiter)) return Take(close);
      json_ += ',';
    }
    return false;
  }

  // The brackets show which database wrote the literal. So bytes and long years inside it are given
  // a spelling that has only one meaning.
  std::string Settled(std::string_view text, const Field* field) const {
    if (field != nullptr && IsTemporal(field->type)) {
      return WithSignedYear(text).value_or(std::string(text));
    }
    const bool holds_bytes = field != nullptr && field->type.kind == TypeKind::kBinary &&
                             field->spelling.form == contract::ValueForm::kPlain;
    const Text bytes = holds_bytes ? ReadBytes(text, bytes_) : std::nullopt;
    return bytes ? columnar::SpellBytes(*bytes) : std::string(text);
  }

  // A literal may hold another as text, as PostgreSQL's array of records does.
  void AddText(std::string_view text, const Field* field) {
    if (const Text inner = field != nullptr ? LiteralAsJson(text, *field) : std::nullopt) {
      json_ += *inner;
    } else {
      columnar::AppendJsonString(Settled(text, field), json_);
    }
  }

  // NumPy's `[100 200]` is no list of one number with its digits in groups.
  bool AddBare(std::string_view word, const Field* field) {
    if (EqualsIgnoreAsciiCase(word, "null")) {
      json_ += "null";
      return true;
    }
    if (word.empty()) return false;
    if (field != nullptr && IsNumber(field->type.kind) &&
        word.find_first_of(kSpace) != std::string_view::npos)
      return false;
    AddText(word, field);
    return true;
  }

  std::string_view rest_;
  std::string json_;

 private:
  ByteSpelling bytes_;
};

class PostgresLiteral final : Scanner {
 public:
  PostgresLiteral(std::string_view text, const Field& field)
      : Scanner(text, ByteSpelling::kPostgres),
        field_(field),
        // The text of a box has commas, so its arrays have another delimiter.
        delimiter_(AsciiLower(field.physical_type).starts_with("box") ? ';' : ',') {}

  Text ToJson() && {
    // Bounds stand before an array that does not count from 1.
    static const re2::RE2 bounds(R"((?:\[-?\d+:-?\d+\])+=)");
    if (field_.type.kind == TypeKind::kMap) return std::nullopt;
    if (!HasKeys(field_.type) && rest_.starts_with('[')) re2::RE2::Consume(&rest_, bounds);
    const bool ok = HasKeys(field_.type) ? ReadRecord() : ReadArray(field_);
    return ok && rest_.empty() ? Text(std::move(json_)) : std::nullopt;
  }

 private:
  bool ReadArray(const Field& array) {
    if (!HasShape(array) || HasKeys(array.type) || !Take('{')) return false;
    json_ += '[';
    if (!ReadItems(delimiter_, '}', [&] { return ReadElement(array.type.children.front()); })) {
      return false;
    }
    json_ += ']';
    return true;
  }

  bool ReadElement(const Field& element) {
    SkipSpace();
    if (rest_.starts_with('{')) return ReadArray(element);
    if (!rest_.starts_with('"')) {
      const std::string_view word = Trim(TakeUntil(std::string("{}\"\\") + delimiter_));
      return AddBare(MoneyAsNumber(word, field_.physical_type).value_or(std::string(word)),
                     &element);
    }
    const Text text = TakeQuoted(/*doubles_quotes=*/false);
    if (text) AddText(MoneyAsNumber(*text, field_.physical_type).value_or(*text), &element);
    return text.has_value();
  }

  // A record names no field, so it must have one for each property. Null is nothing.
  bool ReadRecord() {
    char separator = '(';
    for (const Field& property : field_.type.children) {
      if (!TakePrefix(rest_, separator)) return false;
      json_ += std::exchange(separator, ',') == '(' ? '{' : ',';
      columnar::AppendJsonString(property.stored_name(), json_);
      json_ += ':';
      const bool quoted = rest_.starts_with('"');
      const Text text =
          quoted ? TakeQuoted(/*doubles_quotes=*/true) : Text(TakeUntil(",()\"\\ \t\r\n"));
      if (!text) return false;
      if (quoted || !text->empty()) {
        AddText(MoneyAsNumber(*text, property.physical_type).value_or(*text), &property);
      } else {
        json_ += "null";
      }
    }
    json_ += '}';
    return TakePrefix(rest_, ')');
  }

  Text TakeQuoted(bool doubles_quotes) {
    rest_.remove_prefix(1);
    std::string text;
    while (true) {
      text += TakeUntil("\"\\");
      if (TakePrefix(rest_, '"')) {
        if (!doubles_quotes || !rest_.starts_with('"')) return text;
      } else if (!TakePrefix(rest_, '\\') || !(rest_.starts_with('"') || rest_.starts_with('\\'))) {
        return std::nullopt;
      }
      text += rest_.front();
      rest_.remove_prefix(1);
    }
  }

  const Field& field_;
  char delimiter_;
};

// A null field stands for a value that the contract does not declare, which may have any shape.
class DuckDbLiteral final : Scanner {
 public:
  explicit DuckDbLiteral(std::string_view text) : Scanner(text, ByteSpelling::kDuckDb) {}

  Text ToJson(const Field& field) && {
    const bool ok = ReadNested(&field, 0) && rest_.empty();
    // Python writes lists and dictionaries much as DuckDB does, but its `None` is null.
    return ok && (!has_none_ || has_bare_text_) ? Text(std::move(json_)) : std::nullopt;
  }

 private:
  bool ReadNested(const Field* field, int depth) {
    const bool is_list = Take('[');
    if (depth > kMaxLiteralDepth || (!is_list && !Take('{'))) return false;
    if (field != nullptr && HasKeys(field->type) == is_list) return false;
    json_ += is_list ? '[' : '{';
    const bool ok = ReadItems(',', is_list ? ']' : '}', [&] {
      return is_list ? ReadValue(ValueOf(field, {}), depth + 1) : ReadEntry(field, depth + 1);
    });
    json_ += is_list ? ']' : '}';
    return ok;
  }

  // A struct's `'name': value` or a map's `key=value`.
  bool ReadEntry(const Field* parent, int depth) {
    const bool is_map = parent != nullptr && parent->type.kind == TypeKind::kMap;
    const Text key = TakeKey(is_map ? &parent->type.children.front() : nullptr, depth);
    if (!key || !(Take('=') || Take(':'))) return false;
    columnar::AppendJsonString(*key, json_);
    json_ += ':';
    return ReadValue(ValueOf(parent, *key), depth);
  }

  // A key that is nested itself becomes the text of its JSON.
  Text TakeKey(const Field* field, int depth) {
    SkipSpace();
    if (rest_.starts_with('[') || rest_.starts_with('{')) {
      if (field != nullptr && !HasShape(*field)) return std::nullopt;
      std::string before = std::exchange(json_, {});
      const bool ok = ReadNested(field, depth);
      std::string key = std::exchange(json_, std::move(before));
      return ok ? Text(std::move(key)) : std::nullopt;
    }
    const bool quoted = rest_.starts_with('\'');
    const Text key = quoted ? TakeQuoted() : Text(Trim(TakeUntil("=:,[]{}'\"")));
    if (!key || (!quoted && key->empty())) return std::nullopt;
    has_bare_text_ |= !quoted && rest_.starts_with('=');
    return Settled(*key, field);
  }

  bool ReadValue(const Field* field, int depth) {
    SkipSpace();
    if (rest_.starts_with('\'')) {
      const Text text = TakeQuoted();
      if (text) AddText(*text, field);
      return text.has_value();
    }
    if (rest_.starts_with('"')) return CopyJson();
    if (rest_.starts_with('[') || rest_.starts_with('{')) {
      return field == nullptr || HasShape(*field) ? ReadNested(field, depth) : CopyJson();
    }
    const std::string_view word = Trim(TakeUntil(",[]{}'\""));
    const bool is_text = field != nullptr && (field->type.kind == TypeKind::kString ||
                                              field->type.kind == TypeKind::kBinary);
    has_none_ |= is_text && word == "None";
    has_bare_text_ |= word == "NULL" || (is_text && !IsPythonWord(word));
    return AddBare(word, field);
  }

  // DuckDB escapes nothing but the quote and the backslash.
  Text TakeQuoted() {
    rest_.remove_prefix(1);
    std::string text;
    while (true) {
      text += TakeUntil("'\\");
      if (TakePrefix(rest_, '\'')) return text;
      if (!TakePrefix(rest_, '\\') || !(rest_.starts_with('\'') || rest_.starts_with('\\'))) {
        return std::nullopt;
      }
      text += rest_.front();
      rest_.remove_prefix(1);
    }
  }

  // An element of DuckDB's type JSON is written as it is. The whole result is validated later.
  bool CopyJson() {
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < rest_.size(); ++i) {
      const char c = rest_[i];
      if (c == '"') in_string = !in_string;
      if (in_string) {
        if (c == '\\') ++i;
        continue;
      }
      depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
      if (depth > 0) continue;
      json_ += rest_.substr(0, i + 1);
      rest_.remove_prefix(i + 1);
      return true;
    }
    return false;
  }

  bool has_none_ = false;
  // Something that Python would have quoted, or spelt in another way.
  bool has_bare_text_ = false;
};

}  // namespace

Text LiteralAsJson(std::string_view text, const Field& field) {
  if (!HasShape(field)) return std::nullopt;
  text = Trim(text);
  // The JSON would have escapes in place of the invalid bytes.
  if (IsJson(text, HasKeys(field.type)) || EscapeInvalidUtf8(text) != text) return std::nullopt;
  Text json = PostgresLiteral(text, field).ToJson();
  if (!json) json = DuckDbLiteral(text).ToJson(field);
  return json && IsJson(*json, HasKeys(field.type)) ? json : std::nullopt;
}

Text WithSignedYear(std::string_view text) {
  const size_t digits = text.find_first_not_of("0123456789");
  if (digits <= 4 || digits >= text.size() || text[digits] != '-' || text.starts_with('0')) {
    return std::nullopt;
  }
  std::string with_sign = "+" + std::string(text);
  return ParseDatabaseDateTime(with_sign) ? Text(std::move(with_sign)) : std::nullopt;
}

Text MoneyAsNumber(std::string_view text, std::string_view physical_type) {
  static const re2::RE2 amount(R"(-?\$\d{1,3}(,\d{3})*\.\d\d)");
  if (!text.contains('$') || !AsciiLower(physical_type).starts_with("money") ||
      !re2::RE2::FullMatch(text, amount)) {
    return std::nullopt;
  }
  std::string number(text);
  std::erase_if(number, [](char c) { return c == '$' || c == ','; });
  return number;
}

}  // namespace lakepact::cast
