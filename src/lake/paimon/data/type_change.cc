#include "lake/paimon/data/type_change.h"

namespace lakepact::paimon {
namespace {

using enum TypeChange;
using enum TypeRoot;

bool IsInteger(const DataType& type) { return type.root >= kTinyInt && type.root <= kBigInt; }

TypeChange If(bool condition, TypeChange change) { return condition ? change : kUnsupported; }

TypeChange FromInteger(const DataType& from, const DataType& to) {
  if (IsInteger(to)) {
    return If(from.root <= to.root,
              (from.root == kBigInt) == (to.root == kBigInt) ? kNone : kPromotion);
  }
  const bool is_string = to.root == kVarChar && to.length == kMaxLength;
  return If(is_string || to.root == kFloat || to.root == kDouble || to.root == kDecimal, kCast);
}

// A fixed length pads the values.
TypeChange FromString(const DataType& from, const DataType& to, TypeRoot varying) {
  return If(to.root == varying ? from.length <= to.length
                               : to.root == from.root && from.length == to.length,
            kNone);
}

}  // namespace

TypeChange ClassifyChange(const DataType& from, const DataType& to) {
  if (IsInteger(from)) return FromInteger(from, to);
  if (IsText(from)) return FromString(from, to, kVarChar);
  if (IsBytes(from)) return FromString(from, to, kVarBinary);
  if (from.root == kFloat && to.root == kDouble) return kPromotion;
  if (from.root == kDate && to.root == kTimestamp) return kPromotion;
  if (from.root != to.root) return kUnsupported;
  if (from.root == kDecimal && from.scale != to.scale) return If(from.scale < to.scale, kCast);
  const bool gains_nanos = IsTimestamp(from) && from.precision <= 6 && to.precision > 6;
  return If(from.precision <= to.precision, gains_nanos ? kPromotion : kNone);
}

}  // namespace lakepact::paimon
