// Turns a filter on rows into one on partitions.

#include <limits>
#include <type_traits>
#include <utility>

#include "lakepact/iceberg/transform.h"

namespace lakepact::iceberg {
namespace {

using Kind = Transform::Kind;

/// The neighbour of an integer, which makes a strict comparison inclusive. Any other value, and one
/// at the end of its range, stays as it is.
Datum Step(Datum value, int step) {
  std::visit(
      [&]<typename T>(T& held) {
        if constexpr (std::is_same_v<T, int32_t> || std::is_same_v<T, int64_t> ||
                      std::is_same_v<T, Int128>) {
          if (T next = 0; !__builtin_add_overflow(held, step, &next)) held = next;
        }
      },
      value);
  return value;
}

/// Truncating a value near the type's minimum can overflow, and so give a very high partition
/// value. Returns that value, or null if this transform does not overflow.
Datum WrappedPartition(const Transform& transform, const Type& type) {
  if (type.id != TypeId::kInt && type.id != TypeId::kLong) return {};
  const Datum lowest = type.id == TypeId::kInt ? Datum(std::numeric_limits<int32_t>::min())
                                               : Datum(std::numeric_limits<int64_t>::min());
  Datum partition = ApplyTransform(transform, type, lowest);
  if (partition == lowest) return {};
  return partition;
}

Predicate ProjectOrdering(const Predicate& test, const PartitionField& field, const Type& type) {
  const int step = (test.op == Op::kGt ? 1 : 0) - (test.op == Op::kLt ? 1 : 0);
  const Datum limit = ApplyTransform(field.transform, type, Step(test.literals.front(), step));
  const Datum wrapped = WrappedPartition(field.transform, type);
  if (test.op == Op::kGt || test.op == Op::kGtEq) {
    return limit == wrapped ? Predicate() : Predicate::Test(Op::kGtEq, field.field_id, {limit});
  }
  Predicate below = Predicate::Test(Op::kLtEq, field.field_id, {limit});
  if (IsNull(wrapped)) return below;
  return Predicate::Join(Op::kOr,
                         {std::move(below), Predicate::Test(Op::kEq, field.field_id, {wrapped})});
}

Predicate ProjectTest(const Predicate& test, const PartitionField& field, const Type& type) {
  const Kind kind = field.transform.kind;
  if (kind == Kind::kVoid || !CanTransform(field.transform, type)) return {};
  const bool ordered = kind != Kind::kBucket;
  if (kind != Kind::kIdentity && test.op >= Op::kLt && test.op <= Op::kLtEq) {
    return ordered ? ProjectOrdering(test, field, type) : Predicate();
  }
  std::vector<Datum> values;
  values.reserve(test.literals.size());
  for (const Datum& literal : test.literals) {
    values.push_back(ApplyTransform(field.transform, type, literal));
  }
  const bool carries_over = kind == Kind::kIdentity || test.op == Op::kIsNull ||
                            test.op == Op::kNotNull || test.op == Op::kEq || test.op == Op::kIn ||
                            (ordered && test.op == Op::kStartsWith) ||
                            // NOT STARTS WITH carries over only if the transform does not shorten
                            // the prefix.
                            (ordered && test.op == Op::kNotStartsWith && values == test.literals);
  return carries_over ? Predicate::Test(test.op, field.field_id, std::move(values)) : Predicate();
}

}  // namespace

Predicate ProjectFilter(const Predicate& filter, const PartitionSpec& spec, const Schema& schema) {
  if (filter.op == Op::kTrue || filter.op == Op::kFalse) return filter;
  std::vector<Predicate> parts;
  if (filter.op == Op::kAnd || filter.op == Op::kOr) {
    for (const Predicate& child : filter.children) {
      parts.push_back(ProjectFilter(child, spec, schema));
    }
    return Predicate::Join(filter.op, std::move(parts));
  }
  const Field* source = schema.FindField(filter.field_id);
  for (const PartitionField& field : spec.fields) {
    if (source != nullptr && field.source_id == source->id) {
      parts.push_back(ProjectTest(filter, field, source->type));
    }
  }
  return Predicate::Join(Op::kAnd, std::move(parts));
}

}  // namespace lakepact::iceberg
