#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace lakepact::sql {

/// A piece of SQL. Its views point into the text that was split.
struct Token {
  enum class Kind { kWord, kNumber, kQuoted, kSymbol, kComment };

  Kind kind = Kind::kSymbol;
  std::string_view text;
  /// kQuoted: a letter before the quotes, such as the `E` of `E'\n'`; the first character of the
  /// quotes; and what lies between them, with its escapes.
  std::string_view prefix;
  char quote = 0;
  std::string_view body;

  /// Whether it is this symbol, or this word in any case.
  bool Is(std::string_view spelling) const;
};

/// How one system's quotes differ from those of DuckDB.
struct Quoting {
  /// A backslash keeps the next character from ending a string.
  bool backslash_escapes = false;
  /// `[order date]` is a name.
  bool brackets = false;
};

/// Never fails: quotes that do not end give one symbol that holds the rest.
std::vector<Token> Tokenize(std::string_view sql, Quoting quoting = {});

}  // namespace lakepact::sql
