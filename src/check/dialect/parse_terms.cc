#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/dialect/parser.h"
#include "support/base/text.h"

namespace lakepact::dialect {
namespace {

using TermKind = Term::Kind;

constexpr size_t kMaxSize = 100'000;
constexpr size_t kMaxParseDepth = 300;

// Unlike a list in braces, this moves the terms.
template <typename... Each>
std::vector<Term> Terms(Each... each) {
  std::vector<Term> terms;
  terms.reserve(sizeof...(each));
  (terms.push_back(std::move(each)), ...);
  return terms;
}

Term String(std::string text) { return {.kind = TermKind::kString, .text = std::move(text)}; }

std::shared_ptr<const Query> ElementsOf(const Term& array) {
  return std::make_shared<const Query>(
      Query{.selects = {{.items = {{.term = {.kind = Term::Kind::kStar}}},
                         .from = {{.array = array, .alias = "_lakepact_item"}}}}});
}

}  // namespace

Term Parser::Call(std::string name, std::vector<Term> arguments) const {
  Term call{.text = std::move(name), .arguments = std::move(arguments)};
  for (const Term& argument : call.arguments) {
    call.size += argument.size;
    call.depth = std::max(call.depth, argument.depth + 1);
  }
  if (call.size > kMaxSize || call.depth > kMaxParseDepth) dialect_.Refuse("so long an expression");
  return call;
}

Term Parser::Expression() {
  std::vector<Term> terms = Terms(Conjunction());
  while (Take("or") || (dialect_.Is(kMySql) && Take("||"))) terms.push_back(Conjunction());
  return terms.size() == 1 ? std::move(terms.front()) : Call("or", std::move(terms));
}

std::vector<Term> Parser::Expressions() {
  std::vector<Term> terms = Terms(Expression());
  while (Take(",")) terms.push_back(Expression());
  return terms;
}

Term Parser::Conjunction() {
  std::vector<Term> terms = Terms(Negation());
  while (Take("and") || (dialect_.Is(kMySql) && Take("&&"))) terms.push_back(Negation());
  return terms.size() == 1 ? std::move(terms.front()) : Call("and", std::move(terms));
}

Term Parser::Negation() {
  Descend();
  Term term = Take("not") ? Call("not", Terms(Negation())) : Comparison();
  --nesting_;
  return term;
}

// Systems rank these operators differently, so two in a row need parentheses.
Term Parser::Comparison() {
  Term left = Concatenation();
  if (std::string sign = TakeOneOf("= == <> != < <= > >= <=> ~ ~* !~ !~*"); !sign.empty()) {
    return Compare(std::move(sign), std::move(left));
  }
  if (Take("isnull")) return Call("is_null", Terms(std::move(left)));
  if (Take("notnull")) return Call("not", Terms(Call("is_null", Terms(std::move(left)))));
  if (Take("is")) return IsTest(std::move(left));
  const bool is_negated = Take("not");
  const bool is_tested =
      std::ranges::any_of(Split("between in like ilike similar rlike regexp", ' '),
                          [&](std::string_view word) { return At(word); });
  if (!is_tested && !is_negated) return left;
  if ((At("like") || At("ilike")) && (At("any (", 1) || At("some (", 1) || At("all (", 1))) {
    return LikeEach(left, is_negated);
  }
  Term test = Membership(std::move(left));
  return is_negated ? Call("not", Terms(std::move(test))) : std::move(test);
}

Term Parser::Compare(std::string sign, Term left) {
  if (sign == "==") sign = "=";
  if (sign == "!=") sign = "<>";
  if (sign == "=" && At("any (") && !At("array [", 2)) return AnyOf(std::move(left));
  if ((sign != "=" || !Take("any ( array [")) && (sign != "<>" || !Take("all ( array ["))) {
    return Call(std::move(sign), Terms(std::move(left), Concatenation()));
  }
  std::vector<Term> terms = Expressions();
  Expect("] )");
  terms.insert(terms.begin(), std::move(left));
  Term listed = Call("in", std::move(terms));
  return sign == "=" ? std::move(listed) : Call("not", Terms(std::move(listed)));
}

// `x = ANY (query)` is `x IN (query)`. With a null array it is null.
Term Parser::AnyOf(Term left) {
  Expect("any");
  Term term = Call("in", Terms(std::move(left)));
  term.kind = Term::Kind::kQuery;
  if (AtQuery(1)) {
    term.query = QueryInParentheses();
    return term;
  }
  const Term array = InParentheses();
  term.query = ElementsOf(array);
  return Call("case", Terms(Call("not", Terms(Call("is_null", {array}))), std::move(term),
                            Call("null", {})));
}

// BigQuery's `x IN UNNEST(array)`, which is false for a null array.
Term Parser::InArray(Term left) {
  std::vector<Term> terms = Terms(std::move(left));
  if (Take("( [") || Take("( array [")) {
    terms.append_range(Expressions());
    Expect("] )");
    return Call("in", std::move(terms));
  }
  Term term = Call("in", std::move(terms));
  term.kind = Term::Kind::kQuery;
  term.query = ElementsOf(InParentheses());
  return term;
}

// `x LIKE ANY (a, b)` is `x LIKE a OR x LIKE b`, and ALL joins them with AND. Systems differ on
// where NOT applies, and on patterns that are null.
Term Parser::LikeEach(const Term& left, bool is_negated) {
  const std::string name = TakeOneOf("like ilike");
  const bool is_all = TakeOneOf("any some all") == "all";
  if (!dialect_.Is(is_negated ? kPostgres | kDatabricks
                              : kPostgres | kDatabricks | kBigQuery | kSnowflake)) {
    dialect_.Refuse("LIKE with a list of patterns", "test each pattern by itself");
  }
  const bool in_array = dialect_.Is(kPostgres);
  Expect(in_array ? "( array [" : "(");
  const std::vector<Term> patterns = Expressions();
  Expect(in_array ? "] )" : ")");
  std::optional<Term> escape;
  if (dialect_.Is(kSnowflake) && Take("escape")) escape = Primary();
  if (left.size * patterns.size() > kMaxSize) dialect_.Refuse("so long an expression");
  std::vector<Term> tests;
  tests.reserve(patterns.size());
  for (const Term& pattern : patterns) {
    if (!in_array && pattern.kind != Term::Kind::kString) {
      dialect_.Refuse("a list of patterns that are not literal strings");
    }
    Term test = Call(name, escape ? Terms(left, pattern, *escape) : Terms(left, pattern));
    tests.push_back(is_negated ? Call("not", Terms(std::move(test))) : std::move(test));
  }
  return Call(is_all ? "and" : "or", std::move(tests));
}

// What follows `array[`. The calls that it gives count from 1.
Term Parser::Element(Term array) {
  const std::string word = dialect_.Is(kBigQuery) && At("(", 1)
                               ? TakeOneOf("offset safe_offset ordinal safe_ordinal")
                               : "";
  Term index = word.empty() ? Expression() : InParentheses();
  Expect("]");
  if (dialect_.Is(kBigQuery | kDatabricks) && !word.ends_with("ordinal")) {
    index = Call("+", Terms(std::move(index), Term{Term::Kind::kNumber, "1"}));
  }
  const bool is_safe = dialect_.Is(kPostgres) || word.starts_with("safe_");
  return Call(is_safe ? "lakepact_safe_element" : "lakepact_element",
              Terms(std::move(array), std::move(index)));
}

Term Parser::IsTest(Term left) {
  const bool is_negated = Take("not");
  std::vector<Term> terms = Terms(std::move(left));
  std::string test = TakeOneOf("null true false");
  if (test.empty()) {
    Expect("distinct from");
    test = "distinct_from";
    terms.push_back(Concatenation());
  }
  Term term = Call("is_" + test, std::move(terms));
  return is_negated ? Call("not", Terms(std::move(term))) : std::move(term);
}

Term Parser::Membership(Term left) {
  if (Take("between")) {
    Term low = Call(">=", Terms(left, Concatenation()));
    Expect("and");
    return Call("and", Terms(std::move(low), Call("<=", Terms(std::move(left), Concatenation()))));
  }
  if (dialect_.Is(kBigQuery) && Take("in unnest")) return InArray(std::move(left));
  std::vector<Term> terms = Terms(std::move(left));
  if (At("in (") && AtQuery(2)) {
    Expect("in");
    Term term = Call("in", std::move(terms));
    term.kind = TermKind::kQuery;
    term.query = QueryInParentheses();
    return term;
  }
  if (Take("in (")) {
    for (Term& term : Expressions()) terms.push_back(std::move(term));
    Expect(")");
    return Call("in", std::move(terms));
  }
  std::string name = Take("similar to") ? "similar_to" : TakeOneOf("like ilike rlike regexp");
  if (name.empty()) Break();
  terms.push_back(Concatenation());
  if (name != "rlike" && name != "regexp" && Take("escape")) terms.push_back(Primary());
  return Call(std::move(name), std::move(terms));
}

Term Parser::Concatenation() {
  Term term = Sum();
  while (!dialect_.Is(kMySql) && Take("||")) term = Call("||", Terms(std::move(term), Sum()));
  return term;
}

Term Parser::Sum() {
  Term term = Product();
  for (std::string sign; !(sign = TakeOneOf("+ -")).empty();) {
    term = Call(sign, Terms(std::move(term), Product()));
  }
  return term;
}

Term Parser::Product() {
  const std::string_view signs = dialect_.Is(kMySql | kDatabricks) ? "* / % div mod" : "* / %";
  Term term = Signed();
  for (std::string sign; !(sign = TakeOneOf(signs)).empty();) {
    // SQL Server's minus binds less tightly than these: a / -b * c is a / -(b * c).
    const bool is_negative = At("-");
    term = Call(sign, Terms(std::move(term), Signed()));
    if (dialect_.Is(kSqlServer) && is_negative && (At("*") || At("/") || At("%"))) Break();
  }
  return term;
}

Term Parser::Signed() {
  const std::string sign = TakeOneOf("+ -");
  Term term = Primary();
  if (dialect_.Is(kPostgres | kBigQuery | kDatabricks | kTrino) && Take("[")) {
    term = Element(std::move(term));
  }
  while (Take("::")) term = Cast(TermKind::kCast, std::move(term));
  if (Take("at time zone")) term = Call("at_utc", Terms(std::move(term), Primary()));
  // Byte order is what lakepact compares by.
  if (dialect_.Is(kPostgres) && At("collate") && IsAmong(Peek(1).text, "C POSIX ucs_basic")) {
    at_ += 2;
    term = Call("collate_c", Terms(std::move(term)));
  }
  if (sign != "-") return term;
  if (term.kind != TermKind::kNumber || term.text.starts_with('-')) {
    return Call("-", Terms(std::move(term)));
  }
  term.text.insert(0, "-");
  return term;
}

Term Parser::Primary() {
  const Word& word = Peek();
  if (word.kind == Word::Kind::kNumber || (word.kind == Word::Kind::kString && !At(".", 1))) {
    ++at_;
    return {.kind = word.kind == Word::Kind::kNumber ? TermKind::kNumber : TermKind::kString,
            .text = word.text};
  }
  if (parameters_ != nullptr && Take("$")) return parameters_->at(std::stoul(Digits()) - 1);
  if (At("(")) return InParentheses();
  return word.kind == Word::Kind::kBare ? Keyword() : ColumnOrCall();
}

Term Parser::InParentheses() {
  if (AtQuery(1)) return {.kind = TermKind::kQuery, .text = "value", .query = QueryInParentheses()};
  Expect("(");
  std::vector<Term> terms = Expressions();
  Expect(")");
  return terms.size() == 1 ? std::move(terms.front()) : Call("row", std::move(terms));
}

Term Parser::Keyword() {
  if (std::string constant = TakeOneOf("null true false"); !constant.empty()) {
    return Call(std::move(constant), {});
  }
  if (Take("case")) return Case();
  if (At("exists (")) {
    Expect("exists");
    return {.kind = TermKind::kQuery, .text = "exists", .query = QueryInParentheses()};
  }
  const Word& next = Peek(1);
  const std::string word = AsciiLower(Peek().text);
  if (next.kind == Word::Kind::kString &&
      IsAmong(word, "date time timestamp timestamptz datetime")) {
    at_ += 2;
    return {.kind = TermKind::kCast, .text = word, .arguments = Terms(String(next.text))};
  }
  const bool has_quantity = next.kind == Word::Kind::kString || next.kind == Word::Kind::kNumber ||
                            dialect_.Is(kMySql | kBigQuery);
  if (has_quantity && Take("interval")) return Interval();
  if (!At("(", 1) &&
      (IsAmong(word, "current_date current_timestamp localtimestamp") ||
       (dialect_.Is(kOracle | kRedshift) && IsAmong(word, "sysdate systimestamp")))) {
    ++at_;
    return Call(word, {});
  }
  return ColumnOrCall();
}

// Gives the conditions and their results in turn, and then the result for the other rows.
Term Parser::Case() {
  const std::optional<Term> subject = At("when") ? std::nullopt : std::optional(Expression());
  std::vector<Term> terms;
  for (Expect("when"); terms.empty() || Take("when");) {
    terms.push_back(subject ? Call("=", Terms(*subject, Expression())) : Expression());
    Expect("then");
    terms.push_back(Expression());
  }
  terms.push_back(Take("else") ? Expression() : Call("null", {}));
  Expect("end");
  return Call("case", std::move(terms));
}

Term Parser::Interval() {
  Descend();
  Term quantity = Peek().kind == Word::Kind::kString ? Primary() : Sum();
  --nesting_;
  std::string unit = TakeOneOf(
      "year quarter month week day hour minute second years months weeks days hours minutes "
      "seconds");
  if (!unit.empty()) return Call("interval", Terms(std::move(quantity), String(std::move(unit))));
  return {.kind = TermKind::kCast, .text = "interval", .arguments = Terms(std::move(quantity))};
}

Term Parser::Cast(TermKind kind, Term value) {
  std::string type = AsciiLower(Name());
  std::vector<Term> terms = Terms(std::move(value));
  if (type == "double") Take("precision");
  if (type == "signed" || type == "unsigned") TakeOneOf("integer int");
  if (type == "character" && Take("varying")) type = "varchar";
  if (Take("( max )")) {
    type = "text";
  } else if (Take("(")) {
    for (bool more = true; more; more = Take(",")) terms.push_back({TermKind::kNumber, Digits()});
    Expect(")");
  }
  if (type == "timestamp" && !Take("without time zone") && Take("with time zone")) type += "tz";
  Term cast = Call(std::move(type), std::move(terms));
  cast.kind = kind;
  return cast;
}

Term Parser::ColumnOrCall() {
  if (Peek().kind == Word::Kind::kBare && At("(", 1) && (AtName() || At("left") || At("right"))) {
    std::string name = AsciiLower(Peek().text);
    at_ += 2;
    if (!IsAmong(name, "cast try_cast safe_cast convert try_convert extract position")) {
      return OrdinaryCall(std::move(name));
    }
    Term call = SpecialCall(name);
    Expect(")");
    return call;
  }
  Term column{.kind = TermKind::kColumn, .path = {Name()}};
  while (column.kind == TermKind::kColumn && Take(".")) {
    if (Take("*")) {
      column.kind = TermKind::kStar;
    } else {
      column.path.push_back(Name());
    }
  }
  return column;
}

// Calls that have keywords or a type among their arguments, up to the closing parenthesis.
Term Parser::SpecialCall(const std::string& name) {
  const TermKind kind = name.contains('_') ? TermKind::kTryCast : TermKind::kCast;
  if (name.ends_with("convert")) {
    if (!dialect_.Is(kSqlServer | kRedshift)) dialect_.Refuse(name + "()", "write CAST");
    Term cast = Cast(kind, {});
    Expect(",");
    const Term& value = cast.arguments.front() = Expression();
    cast.size += value.size;
    cast.depth += value.depth;
    return cast;
  }
  if (name.ends_with("cast")) {
    Term value = Expression();
    Expect("as");
    return Cast(kind, std::move(value));
  }
  Descend();
  Term first = Concatenation();
  --nesting_;
  if (name != "extract" || !Take(",")) Expect(name == "extract" ? "from" : "in");
  return Call(name, Terms(std::move(first), Expression()));
}

// TRIM(LEADING 'x' FROM text), whose characters are PostgreSQL's set and the others' string.
Term Parser::TrimFrom(std::string_view side) {
  std::vector<Term> terms;
  if (!At("from")) terms.push_back(Primary());
  if (!terms.empty() && terms.front().text.size() > 1 && !dialect_.Is(kPostgres)) Break();
  Expect("from");
  terms.insert(terms.begin(), Expression());
  Expect(")");
  return Call(side == "leading" ? "ltrim" : (side == "trailing" ? "rtrim" : "trim"),
              std::move(terms));
}

Term Parser::OrdinaryCall(std::string name) {
  if (const std::string side = name == "trim" ? TakeOneOf("both leading trailing") : "";
      !side.empty()) {
    Descend();
    Term trimmed = TrimFrom(side);
    --nesting_;
    return trimmed;
  }
  const bool distinct = TakeOneOf("all distinct") == "distinct";
  std::vector<Term> terms;
  if (!(name.starts_with("count") && Take("*")) && !At(")")) terms = Expressions();
  if (name == "substring" && terms.size() == 1 && Take("from")) {
    terms.push_back(Expression());
    if (Take("for")) terms.push_back(Expression());
  }
  Expect(")");
  // To PostgreSQL a string in this place is a pattern, even if it spells a number.
  if (name == "substring" && terms.size() == 2 && terms[1].kind == Term::Kind::kString &&
      dialect_.Is(kPostgres)) {
    name = "lakepact_substring";
  }
  if (name == "count" && terms.size() == 1 && terms[0].kind == TermKind::kCall &&
      terms[0].text == "row") {
    terms = std::exchange(terms[0].arguments, {});
    name = "count_rows";
  }
  if (name.starts_with("percentile_") && Take("within group ( order by")) {
    terms.push_back(Expression());
    Take("asc");
    Expect(")");
    name += "_within";
  }
  Term call = Call(std::move(name), std::move(terms));
  call.distinct = distinct;
  if (Take("filter ( where")) {
    call.filter = std::make_shared<const Term>(Expression());
    Expect(")");
  }
  if (Take("over")) call.window = ParseWindow();
  return call;
}

}  // namespace lakepact::dialect
