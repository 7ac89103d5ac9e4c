#include "support/sql/tokens.h"

#include <algorithm>
#include <cctype>

#include "support/base/sql_syntax.h"
#include "support/base/text.h"

namespace lakepact::sql {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kLongSymbols[] = {"!~*", "<=>", "!~", "~*", "<=", ">=", "<>",
                                             "!=",  "==",  "||", "&&", "::", "->"};

size_t Skip(std::string_view sql, size_t at, const auto& belongs) {
  while (at < sql.size() && belongs(sql[at])) ++at;
  return at;
}

// Digits that run on into letters, as in 0x1F or 10L, are a word.
Token NumberToken(std::string_view sql) {
  size_t end = Skip(sql, 0, IsDigit);
  if (sql.substr(end).starts_with('.')) end = Skip(sql, end + 1, IsDigit);
  if (end + 1 < sql.size() && (sql[end] == 'e' || sql[end] == 'E')) {
    const size_t digits = end + (sql[end + 1] == '+' || sql[end + 1] == '-' ? 2 : 1);
    if (Skip(sql, digits, IsDigit) > digits) end = Skip(sql, digits, IsDigit);
  }
  const size_t word = Skip(sql, end, IsSqlWordByte);
  return {.kind = word == end ? Kind::kNumber : Kind::kWord, .text = sql.substr(0, word)};
}

// The quotes open at `start`, after a prefix.
Token Quoted(std::string_view sql, size_t start, std::string_view closer, bool backslash_escapes) {
  const size_t body = start + closer.size();
  for (size_t at = body; at < sql.size(); ++at) {
    if (backslash_escapes && sql[at] == '\\') {
      ++at;
    } else if (sql.substr(at).starts_with(closer)) {
      if (closer.size() > 1 || !sql.substr(at + 1).starts_with(closer)) {
        return {.kind = Kind::kQuoted,
                .text = sql.substr(0, at + closer.size()),
                .prefix = sql.substr(0, start),
                .quote = sql[start],
                .body = sql.substr(body, at - body)};
      }
      ++at;
    }
  }
  return {.text = sql};
}

Token Word(std::string_view sql, Quoting quoting) {
  const size_t end = Skip(sql, 0, IsSqlWordByte);
  const std::string_view next = sql.substr(end, 1);
  if (end > 1 || (next != "'" && (next != "\"" || !quoting.backslash_escapes))) {
    return {.kind = Kind::kWord, .text = sql.substr(0, end)};
  }
  return Quoted(sql, 1, next, quoting.backslash_escapes || sql[0] == 'e' || sql[0] == 'E');
}

Token Next(std::string_view sql, Quoting quoting) {
  const char c = sql.front();
  if (sql.starts_with("--")) return {Kind::kComment, sql.substr(0, sql.find_first_of("\r\n"))};
  if (sql.starts_with("/*")) return {Kind::kComment, sql.substr(0, BlockCommentLength(sql))};
  if (IsDigit(c) || (c == '.' && sql.size() > 1 && IsDigit(sql[1]))) return NumberToken(sql);
  if (IsSqlWordByte(c)) return Word(sql, quoting);
  if (c == '\'' || c == '"') return Quoted(sql, 0, sql.substr(0, 1), quoting.backslash_escapes);
  if (c == '`') return Quoted(sql, 0, "`", /*backslash_escapes=*/false);
  if (c == '[' && quoting.brackets) return Quoted(sql, 0, "]", /*backslash_escapes=*/false);
  if (const size_t tag = Skip(sql, 1, IsSqlWordByte); c == '$' && sql.substr(tag, 1) == "$") {
    return Quoted(sql, 0, sql.substr(0, tag + 1), /*backslash_escapes=*/false);
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (sql.starts_with(symbol)) return {.text = sql.substr(0, symbol.size())};
  }
  return {.text = sql.substr(0, 1)};
}

}  // namespace

bool Token::Is(std::string_view spelling) const {
  return kind != Kind::kQuoted && EqualsIgnoreAsciiCase(text, spelling);
}

std::vector<Token> Tokenize(std::string_view sql, Quoting quoting) {
  std::vector<Token> tokens;
  for (sql = Trim(sql); !sql.empty(); sql = Trim(sql.substr(tokens.back().text.size()))) {
    tokens.push_back(Next(sql, quoting));
  }
  return tokens;
}

}  // namespace lakepact::sql
