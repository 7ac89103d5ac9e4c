#include "lakepact/predicate.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace lakepact {
namespace {

bool IsNan(const Datum& value) {
  if (const auto* single = std::get_if<float>(&value)) return std::isnan(*single);
  const auto* wide = std::get_if<double>(&value);
  return wide != nullptr && std::isnan(*wide);
}

// Each is false unless it is certain, so also for NaN and for values of two types.
bool Below(const Datum& a, const Datum& b) { return a.index() == b.index() && a < b; }
bool AtMost(const Datum& a, const Datum& b) { return a.index() == b.index() && a <= b; }

bool PrefixMightMatch(const Predicate& test, const ValueRange& range) {
  const auto* prefix = std::get_if<std::string>(&test.literals.front());
  if (prefix == nullptr) return true;
  const auto* lower = std::get_if<std::string>(&range.lower);
  const auto* upper = std::get_if<std::string>(&range.upper);
  if (test.op == Op::kNotStartsWith) {
    return lower == nullptr || upper == nullptr || !lower->starts_with(*prefix) ||
           !upper->starts_with(*prefix);
  }
  return (lower == nullptr || std::string_view(*lower).substr(0, prefix->size()) <= *prefix) &&
         (upper == nullptr || *upper >= *prefix);
}

/// The first literal that is not below `bound`.
const Datum* FirstFrom(const std::vector<Datum>& literals, const Datum& bound) {
  const auto found = std::ranges::lower_bound(literals, bound, Below);
  return found == literals.end() ? nullptr : &*found;
}

bool ValueMightMatch(const Predicate& test, const ValueRange& range) {
  const Datum& literal = test.literals.front();
  switch (test.op) {
    case Op::kLt:
      return !AtMost(literal, range.lower);
    case Op::kLtEq:
      return !Below(literal, range.lower);
    case Op::kGt:
      return !AtMost(range.upper, literal);
    case Op::kGtEq:
      return !Below(range.upper, literal);
    case Op::kEq:
    case Op::kIn: {
      const Datum* first = FirstFrom(test.literals, range.lower);
      return first != nullptr && !Below(range.upper, *first);
    }
    case Op::kNotEq:
    case Op::kNotIn: {
      const Datum* first = FirstFrom(test.literals, range.lower);
      return first == nullptr || *first != range.lower || *first != range.upper;
    }
    default:
      return PrefixMightMatch(test, range);
  }
}

bool TestMightMatch(const Predicate& test, const ValueRange& range, bool null_differs) {
  if (test.op == Op::kIsNull) return range.may_have_null;
  if (test.op == Op::kNotNull) return range.may_have_value || range.may_have_nan;
  if (test.op == Op::kIsNan) return range.may_have_nan;
  if (test.op == Op::kNotNan) return range.may_have_value || range.may_have_null;
  if (test.literals.empty()) return true;

  const bool negative =
      test.op == Op::kNotEq || test.op == Op::kNotIn || test.op == Op::kNotStartsWith;
  if (negative && null_differs && range.may_have_null) return true;
  const bool floating = std::holds_alternative<float>(test.literals.front()) ||
                        std::holds_alternative<double>(test.literals.front());
  if (floating && range.may_have_nan && (negative || test.op == Op::kGt || test.op == Op::kGtEq)) {
    return true;
  }
  return range.may_have_value && ValueMightMatch(test, range);
}

template <typename Test>
bool Evaluate(const Predicate& predicate, const Test& test) {
  if (predicate.op == Op::kTrue || predicate.op == Op::kFalse) return predicate.op == Op::kTrue;
  if (predicate.op != Op::kAnd && predicate.op != Op::kOr) return test(predicate);
  const bool decisive = predicate.op == Op::kOr;
  for (const Predicate& child : predicate.children) {
    if (Evaluate(child, test) == decisive) return decisive;
  }
  return !decisive;
}

void CollectIds(const Predicate& predicate, std::vector<int>& ids) {
  if (predicate.op >= Op::kIsNull) ids.push_back(predicate.field_id);
  for (const Predicate& child : predicate.children) CollectIds(child, ids);
}

template <typename T>
void SortUnique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Predicate Predicate::Join(Op op, std::vector<Predicate> children) {
  const Op neutral = op == Op::kAnd ? Op::kTrue : Op::kFalse;
  Predicate joined{.op = op};
  for (Predicate& child : children) {
    if (child.op == Opposite(neutral)) return {.op = child.op};
    if (child.op != neutral) joined.children.push_back(std::move(child));
  }
  if (joined.children.empty()) return {.op = neutral};
  if (joined.children.size() == 1) return std::move(joined.children.front());
  return joined;
}

Predicate Predicate::Test(Op op, int field_id, std::vector<Datum> literals) {
  if (literals.empty() && op == Op::kIn) return {.op = Op::kFalse};
  if (literals.empty() && op == Op::kNotIn) op = Op::kNotNull;
  SortUnique(literals);
  return {.op = op, .field_id = field_id, .literals = std::move(literals)};
}

std::vector<int> Predicate::FieldIds() const {
  std::vector<int> ids;
  CollectIds(*this, ids);
  SortUnique(ids);
  return ids;
}

ValueRange ValueRange::Of(const Datum& value) {
  const bool nan = IsNan(value);
  return {.lower = value,
          .upper = value,
          .may_have_null = IsNull(value),
          .may_have_nan = nan,
          .may_have_value = !nan && !IsNull(value)};
}

bool MightMatch(const Predicate& predicate, const std::function<ValueRange(int)>& range_of_field) {
  return Evaluate(predicate, [&](const Predicate& test) {
    return TestMightMatch(test, range_of_field(test.field_id), true);
  });
}

bool Matches(const Predicate& predicate, const std::function<Datum(int)>& value_of_field) {
  return Evaluate(predicate, [&](const Predicate& test) {
    return TestMightMatch(test, ValueRange::Of(value_of_field(test.field_id)), false);
  });
}

}  // namespace lakepact
