#include "check/dialect/translate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

#include "check/dialect/parser.h"
#include "check/dialect/translator.h"
#include "support/base/text.h"

namespace lakepact::dialect {

// A table's own name may hold dots.
std::optional<std::string> Tables::Find(const Path& path) const {
  for (auto first = path.begin(); first != path.end(); ++first) {
    std::string name = AsciiLower(fmt::to_string(fmt::join(first, path.end(), ".")));
    if (known.contains(name)) return name;
  }
  return std::nullopt;
}

Statement::Statement(std::string_view sql, contract::SqlDialect dialect,
                     const Placeholders& placeholders, const Tables& tables)
    : dialect_(std::move(dialect)), tables_(tables) {
  Parser parser(sql, dialect_, placeholders);
  tree_ = parser.Parse();
  for (const Path& path : parser.tables()) {
    if (std::optional<std::string> name = tables.Find(path)) read_.insert(*std::move(name));
  }
}

std::string Statement::Translate(Engine& engine) const {
  Translator translator(Builder(engine, dialect_), tables_);
  const auto* const query = std::get_if<Query>(&tree_);
  return query != nullptr ? translator.WholeQuery(*query)
                          : translator.WholeTerm(std::get<Term>(tree_));
}

}  // namespace lakepact::dialect
