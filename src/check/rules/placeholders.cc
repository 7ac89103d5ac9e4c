#include "check/rules/placeholders.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>

#include "support/base/text.h"
#include "support/sql/database.h"

namespace lakepact::rules {
namespace {

using Path = std::vector<std::string>;

// `quote` is the kind of quotes that surround the place, or 0.
std::string Spell(const Path& path, char quote) {
  const char escaped = quote == '\'' ? '\'' : '"';
  std::string text;
  for (const std::string& name : path) {
    if (&name != &path.front()) text += quote == '\'' ? "." : "\".\"";
    for (const char c : name) text.append(c == escaped ? 2 : 1, c);
  }
  return quote == 0 ? '"' + text + '"' : text;
}

size_t CommentLength(std::string_view sql) {
  if (sql.starts_with("--")) return std::min(sql.find('\n'), sql.size());
  if (sql.starts_with("/*")) return std::min(sql.find("*/"), sql.size() - 2) + 2;
  return 0;
}

}  // namespace

std::optional<Path> ResolvePlaceholder(std::string_view word, std::string_view table,
                                       const Path& property) {
  const std::string name = AsciiLower(word);
  if (name == "object" || name == "table" || name == "model") return Path{std::string(table)};
  if (name == "schema" || name == "dataset") return Path{"main"};
  if (name == "project" || name == "catalog" || name == "database") return Path{"memory"};
  if (name != "property" && name != "column" && name != "field") return std::nullopt;
  if (!property.empty()) return property;
  throw Error(codes::kInvalidSql, fmt::format("{{{}}} has no meaning in a rule on the table", word),
              "name the column, or move the rule to the property's own quality list");
}

std::string FillPlaceholders(std::string_view sql, std::string_view table, const Path& property) {
  std::string result;
  char quote = 0;
  while (!sql.empty()) {
    const size_t open = sql.starts_with("${") ? 2 : static_cast<size_t>(sql.starts_with('{'));
    const size_t close = open > 0 ? sql.find('}') : std::string_view::npos;
    if (close != std::string_view::npos) {
      if (const auto path = ResolvePlaceholder(sql.substr(open, close - open), table, property)) {
        result += Spell(*path, quote);
        sql.remove_prefix(close + 1);
        continue;
      }
    }
    if (const size_t length = quote == 0 ? CommentLength(sql) : 0; length > 0) {
      result += sql.substr(0, length);
      sql.remove_prefix(length);
      continue;
    }
    const char c = sql.front();
    const bool toggles = quote == 0 ? (c == '\'' || c == '"' || c == '`') : c == quote;
    if (toggles) quote = quote == 0 ? c : '\0';
    // Other dialects quote names in backticks.
    result += toggles && c == '`' ? '"' : c;
    sql.remove_prefix(1);
  }
  return result;
}

}  // namespace lakepact::rules
