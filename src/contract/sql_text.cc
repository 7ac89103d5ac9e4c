#include "contract/sql_text.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>

#include "support/base/sql_syntax.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::contract {
namespace {

std::string_view LastWord(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && IsSqlWordByte(text[start - 1])) --start;
  return text.substr(start);
}

std::string Doubled(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) result.append(special.contains(c) ? 2 : 1, c);
  return result;
}

std::string Backslashed(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || c == '\'') result += '\\';
    result += c;
  }
  return result;
}

size_t CommentLength(std::string_view sql) {
  if (sql.starts_with("--")) return std::min(sql.find_first_of("\r\n"), sql.size());
  return sql.starts_with("/*") ? BlockCommentLength(sql) : 0;
}

}  // namespace

// Returns the length of the piece, which is a comment, an opening quote or one character.
size_t SqlText::Open(std::string_view rest) {
  if (const size_t length = CommentLength(rest); length > 0) return length;
  if (std::string_view("'\"`").contains(rest.front())) {
    closer_ = rest.front();
    const std::string prefix = AsciiLower(LastWord(text_));
    backslash_escapes_ = always_escapes_ ? closer_ != "`" : closer_ == "'" && prefix == "e";
    is_raw_ = always_escapes_ && prefix == "r";
  } else if (rest.front() == '[' && has_brackets_) {
    closer_ = "]";
    backslash_escapes_ = false;
  } else if (rest.front() == '$' && LastWord(text_).empty()) {
    const size_t end = rest.find('$', 1);
    if (end == rest.npos || !std::ranges::all_of(rest.substr(1, end - 1), IsSqlWordByte)) return 1;
    closer_ = rest.substr(0, end + 1);
    backslash_escapes_ = false;
    return closer_.size();
  }
  return 1;
}

void SqlText::Copy(std::string_view& rest) {
  size_t length = 1;
  if (!in_quotes()) {
    length = Open(rest);
  } else if (backslash_escapes_ && (rest.front() == '\\' || rest.starts_with("''"))) {
    length = std::min<size_t>(2, rest.size());
  } else if (closer_ == "]" && rest.starts_with("]]")) {
    length = 2;
  } else if (rest.starts_with(closer_)) {
    length = closer_.size();
    closer_.clear();
  }
  text_ += rest.substr(0, length);
  rest.remove_prefix(length);
}

bool SqlText::ExpectsTable() const {
  const std::string word = AsciiLower(LastWord(Trim(text_)));
  const bool compares = AsciiLower(Trim(text_)).ends_with("distinct from");
  return word == "join" || (word == "from" && !compares);
}

std::optional<std::string> SqlText::Spell(std::string_view value, std::string_view rest) const {
  if (always_escapes_ && (closer_ == "\"" || (in_quotes() && is_raw_))) {
    // What is a string to one server is a name to another, and is escaped in another way.
    return value.find_first_of("'\"\\") != value.npos ? std::nullopt
                                                      : std::optional<std::string>(value);
  }
  if (always_escapes_ && closer_ == "'") return Backslashed(value);
  if (closer_ == "]") return Doubled(value, closer_);
  if (closer_ == "'" || closer_ == "\"")
    return Doubled(value, backslash_escapes_ ? "'\\" : closer_);
  if (in_quotes()) {
    const bool could_close = value.find_first_of(closer_ == "`" ? "`\"" : "$") != value.npos;
    return could_close ? std::nullopt : std::optional<std::string>(value);
  }
  const bool in_word = !LastWord(text_).empty() || (!rest.empty() && IsSqlWordByte(rest.front()));
  if (in_word) {
    const bool fits = std::ranges::all_of(value, IsSqlWordByte);
    return fits ? std::optional<std::string>(value) : std::nullopt;
  }
  if (IsDecimalNumber(value)) {
    return value.starts_with('-') ? fmt::format("({})", value) : std::string(value);
  }
  if (text_.ends_with('.') || rest.starts_with('.') || ExpectsTable()) {
    if (always_escapes_ && value.find_first_of("\"\\") != value.npos) return std::nullopt;
    return fmt::format("\"{}\"", Doubled(value, "\""));
  }
  return fmt::format("'{}'", always_escapes_ ? Backslashed(value) : Doubled(value, "'"));
}

bool SqlText::Insert(std::string_view value, std::string_view rest) {
  const std::optional<std::string> spelt = Spell(value, rest);
  if (spelt) text_ += *spelt;
  return spelt.has_value();
}

}  // namespace lakepact::contract
