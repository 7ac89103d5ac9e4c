// Reads the text of a filter.

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/expression.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

constexpr int kMaxDepth = 100;

/// Each is listed before its own prefixes.
constexpr auto kComparisons = std::to_array<std::pair<std::string_view, Op>>({
    {"<=", Op::kLtEq},
    {">=", Op::kGtEq},
    {"<>", Op::kNotEq},
    {"!=", Op::kNotEq},
    {"==", Op::kEq},
    {"<", Op::kLt},
    {">", Op::kGt},
    {"=", Op::kEq},
});

bool IsWordByte(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(Trim(text)) {}

  Expression Whole() {
    Expression result = Join(Op::kOr, 0);
    if (!rest_.empty()) Fail("AND, OR or the end");
    return result;
  }

 private:
  [[noreturn]] void Fail(std::string_view expected) const {
    constexpr size_t kShown = 30;
    throw Error(
        codes::kInvalidArgument,
        fmt::format("the filter needs {} at {}", expected,
                    rest_.empty() ? "its end" : fmt::format("{:?}", rest_.substr(0, kShown))),
        "write it like: day >= '2024-01-31' AND (id IN (1, 2) OR name IS NULL)");
  }

  std::string_view Advance(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = Trim(rest_.substr(size));
    return taken;
  }

  size_t WordSize() const {
    return static_cast<size_t>(std::ranges::find_if_not(rest_, IsWordByte) - rest_.begin());
  }

  /// Takes a symbol, or a whole keyword in any case.
  bool Take(std::string_view token) {
    const size_t size = IsWordByte(token.front()) ? WordSize() : token.size();
    if (!EqualsIgnoreAsciiCase(rest_.substr(0, size), token)) return false;
    Advance(size);
    return true;
  }

  void Expect(std::string_view token) {
    if (!Take(token)) Fail(token);
  }

  /// A doubled quote stands for itself.
  std::string Quoted() {
    const char quote = rest_.front();
    std::string text;
    for (size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == quote) {
        ++i;
        if (i == rest_.size() || rest_[i] != quote) {
          Advance(i);
          return text;
        }
      }
      text += rest_[i];
    }
    Fail("a closing quote for the text");
  }

  std::string Column() {
    std::string name;
    while (true) {
      if (rest_.starts_with('"') || rest_.starts_with('`')) {
        name += Quoted();
      } else if (WordSize() > 0 && !IsDigit(rest_.front())) {
        name += Advance(WordSize());
      } else {
        Fail("a column");
      }
      if (!Take(".")) return name;
      name += '.';
    }
  }

  std::string String() {
    if (!rest_.starts_with('\'')) Fail("a text in single quotes");
    return Quoted();
  }

  Literal Value() {
    for (const char* word : {"true", "false"}) {
      if (Take(word)) return {Literal::Kind::kBoolean, word};
    }
    if (rest_.starts_with('\'') || Take("DATE") || Take("TIME") || Take("TIMESTAMP") ||
        Take("TIMESTAMPTZ") || Take("X")) {
      return {Literal::Kind::kString, String()};
    }
    const std::string_view number = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    if (!Number::Parse(number)) Fail("a number, true, false or a text in single quotes");
    return {Literal::Kind::kNumber, std::string(Advance(number.size()))};
  }

  /// The tests that NOT may precede.
  Expression WordTest(const std::string& column) {
    if (Take("IN")) {
      Expect("(");
      Expression test{Op::kIn, column, {Value()}};
      while (Take(",")) test.literals.push_back(Value());
      Expect(")");
      return test;
    }
    if (Take("BETWEEN")) {
      Expression from{Op::kGtEq, column, {Value()}};
      Expect("AND");
      return {.op = Op::kAnd, .children = {std::move(from), {Op::kLtEq, column, {Value()}}}};
    }
    if (!Take("STARTS")) Fail("a comparison, IS, IN, BETWEEN or STARTS WITH");
    Expect("WITH");
    return {Op::kStartsWith, column, {{Literal::Kind::kString, String()}}};
  }

  Expression Test() {
    const std::string column = Column();
    for (const auto& [symbol, op] : kComparisons) {
      if (Take(symbol)) return {op, column, {Value()}};
    }
    const bool is = Take("IS");
    const bool negated = Take("NOT");
    Expression test{.column = column};
    if (!is) {
      test = WordTest(column);
    } else if (Take("NULL")) {
      test.op = Op::kIsNull;
    } else if (Take("NAN")) {
      test.op = Op::kIsNan;
    } else {
      Fail("NULL or NAN");
    }
    return negated ? Negate(std::move(test)) : std::move(test);
  }

  Expression Operand(int depth) {
    if (depth > kMaxDepth) Fail("less nesting");
    if (Take("NOT")) return Negate(Operand(depth + 1));
    if (Take("TRUE")) return {.op = Op::kTrue};
    if (Take("FALSE")) return {.op = Op::kFalse};
    if (!Take("(")) return Test();
    Expression inner = Join(Op::kOr, depth + 1);
    Expect(")");
    return inner;
  }

  Expression Join(Op op, int depth) {
    Expression join{.op = op};
    do {
      join.children.push_back(op == Op::kOr ? Join(Op::kAnd, depth) : Operand(depth));
    } while (Take(op == Op::kOr ? "OR" : "AND"));
    if (join.children.size() == 1) return std::move(join.children.front());
    return join;
  }

  std::string_view rest_;
};

}  // namespace

Expression Expression::Parse(std::string_view text) { return Parser(text).Whole(); }

}  // namespace lakepact::iceberg
