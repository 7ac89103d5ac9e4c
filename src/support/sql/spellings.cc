#include "support/sql/spellings.h"

#include <fmt/format.h>
#include <algorithm>
#include <span>
#include <vector>

#include "support/base/text.h"
#include "support/sql/database.h"
#include "support/sql/tokens.h"

namespace lakepact::sql {
namespace {

using Tokens = std::span<const Token>;

struct Spelling {
  std::string_view name;
  size_t arguments;
  /// Each argument occurs at most once. `$u` is the first as a unit of time, such as 'day'.
  std::string_view sql;
};

constexpr std::string_view kAddUnits = "($3 + $2 * CAST('1 ' || $u AS INTERVAL))";
constexpr Spelling kSpellings[] = {
    {"nvl", 2, "coalesce($1, $2)"},
    {"nvl2", 3, "(CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END)"},
    {"iff", 3, "(CASE WHEN $1 THEN $2 ELSE $3 END)"},
    {"iif", 3, "(CASE WHEN $1 THEN $2 ELSE $3 END)"},
    {"zeroifnull", 1, "coalesce($1, 0)"},
    {"safe_divide", 2, "($1 / nullif($2, 0))"},
    {"rlike", 2, "regexp_matches($1, $2)"},
    {"regexp_like", 2, "regexp_matches($1, $2)"},
    {"regexp_like", 3, "regexp_matches($1, $2, $3)"},
    {"regexp_contains", 2, "regexp_matches($1, $2)"},
    {"dateadd", 3, kAddUnits},
    {"timestampadd", 3, kAddUnits},
    {"getdate", 0, "now()"},
};
constexpr int kMaxDepth = 200;

bool IsString(const Token& token) { return token.quote == '\'' && token.prefix.empty(); }

// To Spark and MySQL, '\\d' is a digit. To DuckDB and PostgreSQL it is a backslash and a d.
void RequireOneReading(const Token& pattern) {
  if (!IsString(pattern) || !pattern.body.contains(R"(\\)")) return;
  throw Error(codes::kInvalidSql,
              fmt::format("systems differ on the two backslashes in {:.60}", pattern.text),
              R"(write \d for a digit and \x5C for a backslash, or give the rule its dialect)");
}

std::string Unit(Tokens argument) {
  const Token& only = argument.front();
  const std::string unit = AsciiLower(IsString(only) ? only.body : only.text);
  for (const std::string_view known :
       Split("year quarter month week day hour minute second millisecond microsecond", ' ')) {
    if (argument.size() == 1 && (unit == known || unit == fmt::format("{}s", known))) {
      return fmt::format("'{}'", known);
    }
  }
  throw Error(codes::kInvalidSql, fmt::format("{} is not a unit of time", only.text),
              "write year, quarter, month, week, day, hour, minute or second");
}

// `rest` begins after the parenthesis of a call, and then after the call. Empty if it does not end.
std::optional<std::vector<Tokens>> TakeArguments(Tokens& rest) {
  std::vector<Tokens> arguments;
  int depth = 0;
  for (size_t start = 0, at = 0; at < rest.size(); ++at) {
    const Token& token = rest[at];
    if (depth == 0 && (token.Is(",") || token.Is(")"))) {
      if (at == start && (at > 0 || token.Is(","))) return std::nullopt;
      if (at > start) arguments.push_back(rest.subspan(start, at - start));
      start = at + 1;
      if (token.Is(",")) continue;
      rest = rest.subspan(start);
      return arguments;
    }
    depth += static_cast<int>(token.Is("(") || token.Is("[") || token.Is("{")) -
             static_cast<int>(token.Is(")") || token.Is("]") || token.Is("}"));
  }
  return std::nullopt;
}

std::string RespellTokens(Tokens tokens, int depth);

std::string Fill(const Spelling& spelling, const std::vector<Tokens>& arguments, int depth) {
  if (spelling.sql.starts_with("regexp_matches")) RequireOneReading(arguments[1].front());
  std::string sql;
  for (size_t at = 0; at < spelling.sql.size(); ++at) {
    if (spelling.sql[at] != '$') {
      sql += spelling.sql[at];
    } else if (const char which = spelling.sql[++at]; which == 'u') {
      sql += Unit(arguments.front());
    } else {
      const Tokens argument = arguments[which - '1'];
      const bool is_moment = spelling.sql == kAddUnits && which == '3' && argument.size() == 1 &&
                             IsString(argument.front());
      sql +=
          fmt::format("({}{})", is_moment ? "TIMESTAMP " : "", RespellTokens(argument, depth + 1));
    }
  }
  return sql;
}

// If `rest` begins with one of the spellings, takes it and gives DuckDB's.
std::optional<std::string> TakeSpelling(Tokens& rest, int depth) {
  if (rest.size() < 2) return std::nullopt;
  const Token& word = rest[0];
  Tokens after = rest.subspan(2);
  if ((word.Is("rlike") || word.Is("regexp")) && IsString(rest[1]) &&
      (after.empty() || !after.front().Is("||"))) {
    RequireOneReading(rest[1]);
    // SIMILAR TO has the same place in the grammar, but matches the whole text.
    std::string sql = fmt::format("SIMILAR TO '(?s:.*)(?:{})(?s:.*)'", rest[1].body);
    rest = after;
    return sql;
  }
  const auto is_named = [&](const Spelling& spelling) { return word.Is(spelling.name); };
  if (!rest[1].Is("(") || std::ranges::none_of(kSpellings, is_named)) return std::nullopt;
  const auto arguments = TakeArguments(after);
  for (const Spelling& spelling : kSpellings) {
    if (!arguments || !is_named(spelling) || spelling.arguments != arguments->size()) continue;
    rest = after;
    return Fill(spelling, *arguments, depth);
  }
  return std::nullopt;
}

// What lies between the tokens is kept.
std::string RespellTokens(Tokens tokens, int depth) {
  if (depth > kMaxDepth) throw Error(codes::kInvalidSql, "the SQL is nested too deeply");
  std::string sql;
  for (Tokens rest = tokens; !rest.empty();) {
    const Token* const before = rest.size() < tokens.size() ? rest.data() - 1 : nullptr;
    if (before != nullptr) sql.append(before->text.end(), rest.front().text.begin());
    const bool is_name = before != nullptr && (before->Is(".") || before->Is("as"));
    if (const auto respelt = is_name ? std::nullopt : TakeSpelling(rest, depth)) {
      sql += *respelt;
    } else {
      sql += rest.front().text;
      rest = rest.subspan(1);
    }
  }
  return sql;
}

}  // namespace

std::string RespellForDuckDb(std::string_view sql) {
  std::vector<Token> tokens = Tokenize(sql);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::kComment; });
  return RespellTokens(tokens, 0);
}

}  // namespace lakepact::sql
