#include "check/dialect/parser.h"

#include <algorithm>

#include "support/base/text.h"

namespace lakepact::dialect {
namespace {

// Without quotes, these are never the name of a column or an alias.
constexpr std::string_view kReserved =
    "all and as asof between case cross distinct else end except fetch from full group having in "
    "inner intersect is join lateral left like limit minus natural not null offset on or order "
    "outer qualify right select semi anti then union using when where window with";
constexpr int kMaxNesting = 100;

}  // namespace

std::variant<Query, Term> Parser::Parse() {
  std::variant<Query, Term> tree;
  if (AtQuery()) {
    tree = ParseQuery();
  } else {
    tree = Expression();
  }
  if (Peek().kind != Word::Kind::kEnd) Break();
  return tree;
}

Term Parser::ParseWith(const std::vector<Term>& parameters) {
  parameters_ = &parameters;
  return std::get<Term>(Parse());
}

const Word& Parser::Peek(size_t ahead) const {
  return words_[std::min(at_ + ahead, words_.size() - 1)];
}

bool Parser::At(std::string_view words, size_t ahead) const {
  return std::ranges::all_of(Split(words, ' '), [&](std::string_view wanted) {
    const Word& word = Peek(ahead++);
    return (word.kind == Word::Kind::kBare || word.kind == Word::Kind::kSymbol) &&
           EqualsIgnoreAsciiCase(word.text, wanted);
  });
}

bool Parser::Take(std::string_view words) {
  if (!At(words)) return false;
  at_ += std::ranges::count(words, ' ') + 1;
  return true;
}

void Parser::Expect(std::string_view words) {
  if (!Take(words)) Break();
}

std::string Parser::TakeOneOf(std::string_view choices) {
  for (const std::string_view choice : Split(choices, ' ')) {
    if (Take(choice)) return std::string(choice);
  }
  return "";
}

void Parser::Break() const { dialect_.Break(Peek().text); }

bool Parser::AtName() const {
  const Word& word = Peek();
  if (word.kind != Word::Kind::kBare) return word.kind == Word::Kind::kName || word.may_be_name;
  const bool is_number = word.text.front() >= '.' && word.text.front() <= '9';
  return !is_number && !IsAmong(AsciiLower(word.text), kReserved);
}

std::string Parser::Name() {
  const bool follows_dot = at_ > 0 && words_[at_ - 1].text == ".";
  if (!AtName() && (!follows_dot || Peek().kind != Word::Kind::kBare)) Break();
  return words_[at_++].text;
}

// After the opening parenthesis.
std::vector<std::string> Parser::Names() {
  std::vector<std::string> names = {Name()};
  while (Take(",")) names.push_back(Name());
  Expect(")");
  return names;
}

std::string Parser::Digits() {
  if (Peek().kind != Word::Kind::kNumber || !ParseInt64(Peek().text)) Break();
  return words_[at_++].text;
}

// The caller lowers `nesting_` again.
void Parser::Descend() {
  if (++nesting_ > kMaxNesting) dialect_.Refuse("SQL that is nested so deeply");
}

}  // namespace lakepact::dialect
