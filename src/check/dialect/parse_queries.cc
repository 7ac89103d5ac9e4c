#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/dialect/parser.h"
#include "support/base/text.h"

namespace lakepact::dialect {

bool Parser::AtQuery(size_t ahead) const { return At("select", ahead) || At("with", ahead); }

Query Parser::ParseQuery() {
  Descend();
  Query query;
  for (bool more = Take("with"); more; more = Take(",")) {
    if (At("recursive")) Break();
    Source& named = query.with.emplace_back(Source{.alias = Name()});
    if (Take("(")) named.column_aliases = Names();
    Expect("as");
    named.query = QueryInParentheses();
  }
  ParseOperand(query);
  for (std::string operation; !(operation = TakeSetOperation()).empty(); ParseOperand(query)) {
    query.operations.push_back(operation);
  }
  // TOP belongs to one of the selects, and LIMIT to them all.
  if (query.selects.size() > 1 && !query.limit.empty()) dialect_.Refuse("TOP in a set operation");
  if (Take("order by")) query.order_by = Orderings();
  ParseLimit(query);
  --nesting_;
  return query;
}

std::shared_ptr<const Query> Parser::QueryInParentheses() {
  Expect("(");
  auto query = std::make_shared<const Query>(ParseQuery());
  Expect(")");
  return query;
}

void Parser::ParseOperand(Query& query) {
  if (At("(")) {
    query.selects.push_back({.items = {{.term = {.kind = Term::Kind::kStar}}},
                             .from = {{.query = QueryInParentheses()}}});
  } else if (query.selects.empty() && Take("values")) {
    for (bool more = true; more; more = Take(",")) {
      if (!query.selects.empty()) query.operations.emplace_back("UNION ALL");
      Expect("(");
      Select& row = query.selects.emplace_back();
      for (Term& term : Expressions()) row.items.push_back({.term = std::move(term)});
      Expect(")");
    }
  } else {
    query.selects.push_back(ParseSelect(query.limit));
  }
}

std::string Parser::TakeSetOperation() {
  std::string operation = AsciiUpper(TakeOneOf("union intersect except minus"));
  if (operation == "MINUS") operation = "EXCEPT";
  if (!operation.empty() && TakeOneOf("all distinct") == "all") operation += " ALL";
  return operation;
}

void Parser::ParseLimit(Query& query) {
  if (Take("limit")) query.limit = Digits();
  if (Take("offset")) {
    query.offset = Digits();
    TakeOneOf("row rows");
  }
  if (Take("fetch first") || Take("fetch next")) {
    query.limit = Digits();
    TakeOneOf("row rows");
    Expect("only");
  }
}

Select Parser::ParseSelect(std::string& limit) {
  Expect("select");
  Select select{.distinct = TakeOneOf("all distinct") == "distinct"};
  if (dialect_.Is(kSqlServer | kSnowflake | kRedshift) && Take("top")) {
    const bool is_enclosed = Take("(");
    limit = Digits();
    if (is_enclosed) Expect(")");
  }
  for (bool more = true; more; more = Take(",")) select.items.push_back(ParseItem());
  if (!(dialect_.Is(kOracle | kMySql | kSnowflake) && Take("from dual")) && Take("from")) {
    select.from = ParseFrom();
  }
  if (Take("where")) select.where = Expression();
  select.groups_by_all = Take("group by all");
  if (Take("group by")) select.group_by = Expressions();
  if (Take("having")) select.having = Expression();
  if (Take("qualify")) select.qualify = Expression();
  return select;
}

Select::Item Parser::ParseItem() {
  if (Take("*")) return {.term = {.kind = Term::Kind::kStar}};
  // To SQL Server, `n = COUNT(*)` names a column.
  if (dialect_.Is(kSqlServer) && AtName() && At("=", 1)) {
    std::string alias = Name();
    Expect("=");
    return {.term = Expression(), .alias = std::move(alias)};
  }
  return {.term = Expression(), .alias = Alias()};
}

// A string is no alias without AS, since some systems join it to a string before it.
std::string Parser::Alias() {
  return Take("as") || (AtName() && !Peek().may_be_name) ? Name() : "";
}

std::vector<Source> Parser::ParseFrom() {
  std::vector<Source> from = {ParseSource()};
  for (std::string join; !(join = TakeJoin()).empty();) {
    Source& source = from.emplace_back(ParseSource());
    source.join = join;
    if (join == "," || join == "CROSS JOIN") continue;
    if (Take("using (")) {
      source.using_columns = Names();
    } else {
      Expect("on");
      source.on = Expression();
    }
  }
  return from;
}

std::string Parser::TakeJoin() {
  if (Take(",")) return ",";
  if (Take("join")) return "JOIN";
  std::string kind = AsciiUpper(TakeOneOf("inner cross left right full"));
  if (kind.empty()) return kind;
  Take("outer");
  Expect("join");
  return kind + " JOIN";
}

Source Parser::ParseSource() {
  Source source;
  if (At("(")) {
    source.query = QueryInParentheses();
  } else if (Take("unnest (")) {
    source.array = Expression();
    Expect(")");
  } else {
    source.table = tables_.emplace_back(TablePath());
    if (At("(")) dialect_.Refuse(fmt::format("the table function {}()", source.table.back()));
  }
  source.alias = Alias();
  if (!source.alias.empty() && Take("(")) source.column_aliases = Names();
  Take("with ( nolock )");
  return source;
}

// One pair of quotes may hold several parts, as in BigQuery's `project.dataset.table`.
Path Parser::TablePath() {
  Path path;
  for (bool more = true; more; more = Take(".")) {
    std::string name = Name();
    // A project's id has dashes, and may end in digits that have taken the dot after them.
    while (dialect_.Is(kBigQuery) && Take("-") && Peek().kind != Word::Kind::kEnd) {
      name += "-" + words_[at_++].text;
      if (name.ends_with('.')) name += Name();
    }
    for (const std::string_view part : Split(name, '.')) path.emplace_back(part);
  }
  return path;
}

std::vector<Ordering> Parser::Orderings() {
  std::vector<Ordering> orderings;
  for (bool more = true; more; more = Take(",")) {
    Ordering& ordering = orderings.emplace_back(Expression());
    ordering.descending = TakeOneOf("asc desc") == "desc";
    if (Take("nulls first")) ordering.nulls_first = true;
    if (Take("nulls last")) ordering.nulls_first = false;
  }
  return orderings;
}

std::shared_ptr<const Window> Parser::ParseWindow() {
  Window window;
  Expect("(");
  if (Take("partition by")) window.partition_by = Expressions();
  if (Take("order by")) window.order_by = Orderings();
  while (!Take(")")) {
    const std::string word =
        TakeOneOf("rows range between and unbounded preceding following current row");
    window.frame += " " + (word.empty() ? Digits() : word);
  }
  return std::make_shared<const Window>(std::move(window));
}

}  // namespace lakepact::dialect
