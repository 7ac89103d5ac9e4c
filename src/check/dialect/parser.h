#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "check/dialect/syntax.h"
#include "check/dialect/systems.h"
#include "check/dialect/words.h"

namespace lakepact::dialect {

/// Reads the SELECT statements and expressions that the dialects have in common, and each one's
/// usual additions. Whatever else it meets, it throws Error with kInvalidSql or kSqlRefused.
class Parser {
 public:
  /// `dialect` outlives it.
  Parser(std::string_view sql, const Dialect& dialect, const Placeholders& placeholders)
      : dialect_(dialect), words_(ReadWords(sql, dialect, placeholders)) {}

  /// The whole text, as a query or else as one expression.
  std::variant<Query, Term> Parse();

  /// The whole text as an expression, with `parameters` in the place of `$1` and so on.
  Term ParseWith(const std::vector<Term>& parameters);

  /// Every table that has been named so far, and the names of WITH among them.
  const std::vector<Path>& tables() const { return tables_; }

 private:
  // parser.cc
  const Word& Peek(size_t ahead = 0) const;
  /// `words` are keywords in lower case, or symbols, with a space between them.
  bool At(std::string_view words, size_t ahead = 0) const;
  bool Take(std::string_view words);
  void Expect(std::string_view words);
  /// The next word in lower case, if it is one of `choices`; otherwise empty.
  std::string TakeOneOf(std::string_view choices);
  [[noreturn]] void Break() const;
  bool AtName() const;
  std::string Name();
  std::vector<std::string> Names();
  std::string Digits();
  void Descend();

  // parse_queries.cc
  bool AtQuery(size_t ahead = 0) const;
  Query ParseQuery();
  std::shared_ptr<const Query> QueryInParentheses();
  void ParseOperand(Query& query);
  std::string TakeSetOperation();
  void ParseLimit(Query& query);
  Select ParseSelect(std::string& limit);
  Select::Item ParseItem();
  std::string Alias();
  std::vector<Source> ParseFrom();
  std::string TakeJoin();
  Source ParseSource();
  Path TablePath();
  std::vector<Ordering> Orderings();
  std::shared_ptr<const Window> ParseWindow();

  // parse_terms.cc, from the loosest binding to the tightest
  Term Expression();
  std::vector<Term> Expressions();
  Term Conjunction();
  Term Negation();
  Term Comparison();
  Term Compare(std::string sign, Term left);
  Term AnyOf(Term left);
  Term InArray(Term left);
  Term IsTest(Term left);
  Term Membership(Term left);
  Term LikeEach(const Term& left, bool is_negated);
  Term Element(Term array);
  Term Concatenation();
  Term Sum();
  Term Product();
  Term Signed();
  Term Primary();
  Term InParentheses();
  Term Keyword();
  Term Case();
  Term Interval();
  Term Cast(Term::Kind kind, Term value);
  Term ColumnOrCall();
  Term SpecialCall(const std::string& name);
  Term TrimFrom(std::string_view side);
  Term OrdinaryCall(std::string name);
  Term Call(std::string name, std::vector<Term> arguments) const;

  const Dialect& dialect_;
  std::vector<Word> words_;
  size_t at_ = 0;
  int nesting_ = 0;
  std::vector<Path> tables_;
  const std::vector<Term>* parameters_ = nullptr;
};

}  // namespace lakepact::dialect
