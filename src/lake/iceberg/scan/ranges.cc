#include "lake/iceberg/scan/ranges.h"

#include <algorithm>

#include "lakepact/iceberg/bounds.h"

namespace lakepact::iceberg {
namespace {

bool IsFloating(const Type& type) {
  return type.id == TypeId::kFloat || type.id == TypeId::kDouble;
}

bool Below(const Datum& a, const Datum& b) { return a.index() == b.index() && a < b; }

void SetBounds(const std::optional<std::string>& lower, const std::optional<std::string>& upper,
               const Type& type, ValueRange& range) {
  // The bounds of these types are not values in an order.
  if (type.id >= TypeId::kVariant && type.id <= TypeId::kGeography) return;
  if (lower) range.lower = DeserializeBound(*lower, type);
  if (upper) range.upper = DeserializeBound(*upper, type);
  // Old writers let NaN into bounds, and Java orders UUIDs as signed numbers.
  if (IsNan(range.lower) || IsNan(range.upper) || Below(range.upper, range.lower)) {
    range.lower = range.upper = Datum();
  }
}

}  // namespace

ValueRange RangeOf(const PartitionSummary& summary, const Type& type) {
  ValueRange range{.may_have_null = summary.contains_null,
                   .may_have_nan = IsFloating(type) && summary.contains_nan.value_or(true)};
  SetBounds(summary.lower_bound, summary.upper_bound, type, range);
  return range;
}

ValueRange RangeOf(const StoredStats& stats, const Field& field) {
  using enum DataFileField;
  ValueRange range;
  if (field.type.is_nested()) return range;
  const int64_t nulls = stats.Count(kNullValueCounts, field.id).value_or(-1);
  const int64_t nans =
      IsFloating(field.type) ? stats.Count(kNanValueCounts, field.id).value_or(-1) : 0;
  range.may_have_null = nulls != 0;
  range.may_have_nan = nans != 0;
  if (nulls > 0 || nans > 0) {
    const int64_t values = stats.Count(kValueCounts, field.id).value_or(-1);
    if (values > 0) {
      const int64_t not_null = values - std::max<int64_t>(nulls, 0);
      range.may_have_nan &= not_null != 0;
      range.may_have_value = not_null != std::max<int64_t>(nans, 0);
    }
  }
  if (range.may_have_value) {
    SetBounds(stats.Bound(kLowerBounds, field.id), stats.Bound(kUpperBounds, field.id), field.type,
              range);
  }
  return range;
}

bool MightOverlap(const ValueRange& a, const ValueRange& b) {
  return (a.may_have_null && b.may_have_null) || (a.may_have_nan && b.may_have_nan) ||
         (a.may_have_value && b.may_have_value && !Below(a.upper, b.lower) &&
          !Below(b.upper, a.lower));
}

}  // namespace lakepact::iceberg
