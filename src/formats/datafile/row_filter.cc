#include "formats/datafile/row_filter.h"

#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "lakepact/diagnostic.h"
#include "support/columnar/select.h"

namespace lakepact::datafile {
namespace {

using arrow::Type;
using columnar::Rows;

// `Held` is the literals' alternative of Datum; `select` takes a condition on values of type `T`.
// NaN is neither below nor equal to a literal, and so counts as above.
template <typename Held, typename T = Held, typename Select>
Rows Compare(const Predicate& test, Select select) {
  std::vector<T> literals;
  for (const Datum& literal : test.literals) {
    if (const auto* held = std::get_if<Held>(&literal)) literals.emplace_back(*held);
  }
  if (literals.empty() || literals.size() != test.literals.size()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the filter's value for field {} has another type", test.field_id));
  }
  const T first = literals.front();
  const auto either = [&](Op op, auto condition) {
    return select([&, wanted = test.op == op](T value) { return condition(value) == wanted; });
  };
  switch (test.op) {
    case Op::kLt:
    case Op::kGtEq:
      return either(Op::kLt, [&](T value) { return value < first; });
    case Op::kLtEq:
    case Op::kGt:
      return either(Op::kLtEq, [&](T value) { return value <= first; });
    case Op::kEq:
    case Op::kNotEq:
      return either(Op::kEq, [&](T value) { return value == first; });
    case Op::kIn:
    case Op::kNotIn:
      return either(Op::kIn, [&](T value) {
        const auto found = std::lower_bound(literals.begin(), literals.end(), value);
        return found != literals.end() && *found == value;
      });
    default:
      if constexpr (std::is_same_v<T, std::string_view>) {
        return either(Op::kStartsWith, [&](T value) { return value.starts_with(first); });
      }
      throw Error(codes::kInvalidArgument, "only text and bytes have prefixes");
  }
}

template <typename T>
Rows CompareValues(const Predicate& test, const arrow::Array& array) {
  return Compare<T>(test, [&](auto passes) { return columnar::SelectValues<T>(array, passes); });
}

Rows CompareColumn(const Predicate& test, const columnar::ArrayPtr& column) {
  const arrow::Array& array = *column;
  switch (array.type_id()) {
    case Type::NA:
      return {};
    case Type::BOOL:
      return Compare<bool, int>(test, [&](auto passes) {
        const auto& flags = static_cast<const arrow::BooleanArray&>(array);
        return columnar::SelectRows(array, [&](int32_t i) { return passes(flags.Value(i)); });
      });
    case Type::INT8:
    case Type::INT16:
      return CompareColumn(test, columnar::TryCast(column, arrow::int32()));
    case Type::INT32:
    case Type::DATE32:
      return CompareValues<int32_t>(test, array);
    case Type::INT64:
    case Type::TIME64:
    case Type::TIMESTAMP:
      return CompareValues<int64_t>(test, array);
    case Type::FLOAT:
      return CompareValues<float>(test, array);
    case Type::DOUBLE:
      return CompareValues<double>(test, array);
    case Type::DECIMAL128:
      return CompareValues<Int128>(test, array);
    case Type::STRING:
    case Type::BINARY:
    case Type::FIXED_SIZE_BINARY:
    case Type::DICTIONARY:
      return Compare<std::string, std::string_view>(
          test, [&](auto passes) { return columnar::SelectBytes(array, passes); });
    default:
      throw Error(codes::kInvalidArgument, "cannot compare values of " + array.type()->ToString());
  }
}

Rows NanRows(const arrow::Array& array) {
  const auto is_nan = [](auto value) { return std::isnan(value); };
  if (array.type_id() == Type::FLOAT) return columnar::SelectValues<float>(array, is_nan);
  return array.type_id() == Type::DOUBLE ? columnar::SelectValues<double>(array, is_nan) : Rows();
}

}  // namespace

Rows MatchingRows(const Predicate& predicate, int64_t count,
                  const std::function<columnar::ArrayPtr(int)>& column) {
  Rows rows;
  switch (predicate.op) {
    case Op::kTrue:
    case Op::kAnd:
      rows = OtherRows({}, count);
      for (const Predicate& child : predicate.children) {
        Rows both;
        std::ranges::set_intersection(rows, MatchingRows(child, count, column),
                                      std::back_inserter(both));
        rows = std::move(both);
      }
      return rows;
    case Op::kFalse:
    case Op::kOr:
      for (const Predicate& child : predicate.children) {
        rows = columnar::Union(rows, MatchingRows(child, count, column));
      }
      return rows;
    case Op::kIsNull:
    case Op::kNotNull:
      rows = columnar::NullRows(*column(predicate.field_id));
      return predicate.op == Op::kIsNull ? rows : OtherRows(rows, count);
    case Op::kIsNan:
    case Op::kNotNan:
      rows = NanRows(*column(predicate.field_id));
      return predicate.op == Op::kIsNan ? rows : OtherRows(rows, count);
    default:
      return CompareColumn(predicate, column(predicate.field_id));
  }
}

Rows OtherRows(const Rows& rows, int64_t count) {
  Rows all(count);
  std::ranges::iota(all, 0);
  return columnar::Difference(all, rows);
}

}  // namespace lakepact::datafile
