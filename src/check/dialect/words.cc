#include "check/dialect/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <cctype>
#include <span>

#include "support/base/text.h"
#include "support/sql/tokens.h"

namespace lakepact::dialect {
namespace {

using sql::Token;

constexpr Systems kDoubleQuotesMakeStrings = kBigQuery | kMySql | kDatabricks;
// To these, 'it''s' is two strings, or one, depending on their release.
constexpr Systems kDoesNotDoubleQuotes = kBigQuery | kDatabricks;

// What a backslash and `c` stand for.
std::string Unescape(char c, const Dialect& dialect) {
  if (const size_t at = std::string_view("nrtb").find(c); at != std::string_view::npos) {
    return {"\n\r\t\b"[at]};
  }
  if ((c == '%' || c == '_') && dialect.Is(kMySql | kDatabricks)) return {'\\', c};
  // These spell a character by its code to some systems, and stand for themselves to others.
  if (std::isdigit(static_cast<unsigned char>(c)) != 0 || std::string_view("xuUfvaZ").contains(c) ||
      (dialect.Is(kBigQuery) && !std::string_view("\\?\"'`").contains(c))) {
    dialect.Refuse(fmt::format("the escape \\{} in a string", c), "write \\\\ for a backslash");
  }
  return {c};
}

std::string Decode(const Token& token, bool is_string, const Dialect& dialect) {
  const std::string prefix = AsciiLower(token.prefix);
  const bool is_raw =
      prefix == "r" && dialect.Is(kBigQuery | kDatabricks) && !token.body.contains(token.quote);
  if (is_raw || token.quote == '$') return std::string(token.body);
  if (!prefix.empty() && prefix != "n" && prefix != "e") dialect.Break(token.text);
  const bool escapes = is_string && (prefix == "e" || dialect.has_backslash_escapes());
  std::string text;
  for (size_t at = 0; at < token.body.size(); ++at) {
    const char c = token.body[at];
    if (c == '\\' && escapes) {
      text += Unescape(token.body[++at], dialect);
      continue;
    }
    if (c == '\\' && dialect.Is(kUnknown)) dialect.Refuse("a backslash in quotes");
    if (c == token.text.back()) {
      if (is_string && dialect.Is(kDoesNotDoubleQuotes)) {
        dialect.Refuse("a doubled quote in a string", "put a backslash before the quote");
      }
      ++at;
    }
    text += c;
  }
  return text;
}

std::string FillIn(std::string_view text, const Placeholders& placeholders) {
  std::string filled;
  while (!text.empty()) {
    const size_t open = text.starts_with("${") ? 2 : static_cast<size_t>(text.starts_with('{'));
    const size_t close = open > 0 ? text.find('}') : std::string_view::npos;
    const auto path =
        close != text.npos ? placeholders(text.substr(open, close - open)) : std::nullopt;
    filled += path ? fmt::to_string(fmt::join(*path, ".")) : std::string(1, text.front());
    text.remove_prefix(path ? close + 1 : 1);
  }
  return filled;
}

Word Unquote(const Token& token, const Dialect& dialect, const Placeholders& placeholders) {
  const bool may_be_name = token.quote == '"' && dialect.Is(kDoubleQuotesMakeStrings);
  const bool is_string = token.quote == '\'' || token.quote == '$' || may_be_name;
  return {.kind = is_string ? Word::Kind::kString : Word::Kind::kName,
          .text = FillIn(Decode(token, is_string, dialect), placeholders),
          .may_be_name = may_be_name};
}

// Systems differ on whether comments nest, and MySQL runs some of them.
void CheckComment(std::string_view comment, const Dialect& dialect) {
  const bool is_block = comment.starts_with("/*");
  const bool is_code = comment.size() > 2 && dialect.Is(kMySql) &&
                       (is_block ? comment[2] == '!' : !Trim(comment.substr(2, 1)).empty());
  if (is_code || (is_block && (comment.substr(2).contains("/*") || !comment.ends_with("*/")))) {
    dialect.Refuse(fmt::format("the comment {:.40}", comment), "remove it");
  }
}

// The number of tokens that the placeholder at the start of `rest` has, or 0.
size_t AddPlaceholder(std::span<const Token> rest, const Placeholders& placeholders,
                      std::vector<Word>& words) {
  const size_t open = rest.front().Is("$") ? 1 : 0;
  if (rest.size() < open + 3 || !rest[open].Is("{") || !rest[open + 2].Is("}")) return 0;
  const std::optional<Path> path = placeholders(rest[open + 1].text);
  if (!path) return 0;
  for (const std::string& name : *path) {
    if (&name != &path->front()) words.push_back({Word::Kind::kSymbol, "."});
    words.push_back({Word::Kind::kName, name});
  }
  return open + 3;
}

Word::Kind KindOf(const Token& token) {
  if (token.kind == Token::Kind::kWord) return Word::Kind::kBare;
  return token.kind == Token::Kind::kNumber ? Word::Kind::kNumber : Word::Kind::kSymbol;
}

}  // namespace

std::vector<Word> ReadWords(std::string_view sql, const Dialect& dialect,
                            const Placeholders& placeholders) {
  if (sql.contains('\0')) dialect.Refuse("a NUL character");
  const std::vector<Token> tokens = sql::Tokenize(
      sql,
      {.backslash_escapes = dialect.has_backslash_escapes(), .brackets = dialect.Is(kSqlServer)});
  std::vector<Word> words;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (const size_t used = AddPlaceholder(std::span(tokens).subspan(at), placeholders, words)) {
      at += used - 1;
    } else if (token.kind == Token::Kind::kComment) {
      CheckComment(token.text, dialect);
    } else if (token.kind == Token::Kind::kQuoted) {
      words.push_back(Unquote(token, dialect, placeholders));
    } else {
      words.push_back({KindOf(token), std::string(token.text)});
    }
  }
  while (!words.empty() && words.back().kind == Word::Kind::kSymbol && words.back().text == ";") {
    words.pop_back();
  }
  words.emplace_back();
  return words;
}

}  // namespace lakepact::dialect
