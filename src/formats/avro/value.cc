#include "formats/avro/value.h"

#include <fmt/format.h>
#include <bit>

namespace lakepact::avro {
namespace {

void SkipNested(Decoder& in, const Type& type);

/// Handles the commonest kinds without a call.
inline void SkipValue(Decoder& in, const Type& type) {
  if (type.kind == Kind::kInt || type.kind == Kind::kLong) {
    in.Long();
  } else if (type.kind == Kind::kBytes || type.kind == Kind::kString) {
    in.Bytes();
  } else {
    SkipNested(in, type);
  }
}

inline void SkipFields(Decoder& in, const Type& record) {
  for (const size_t index : record.stored_fields) SkipValue(in, *record.fields[index].type);
}

bool IsInteger(const Field& field) {
  return field.type->kind == Kind::kInt || field.type->kind == Kind::kLong;
}

/// As `Decoder::SkipLongs`, but counts the ends of values in eight bytes at a time.
void SkipManyLongs(Decoder& in, uint64_t count) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  while (count > 0 && in.remaining() >= sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, Decoder(in).Fixed(sizeof(word)).data(), sizeof(word));
    // Each byte holds how many values end in it and in the bytes before it.
    const uint64_t ends = ((~word >> 7) & kLowBits) * kLowBits;
    if (const uint64_t all = ends >> 56; all < count) {
      count -= all;
      in.Fixed(sizeof(word));
    } else {
      const uint64_t reached = (ends + ((0x80 - count) * kLowBits)) & (kLowBits << 7);
      in.Fixed((std::countr_zero(reached) / 8) + 1);
      return;
    }
  }
  in.SkipLongs(count);
}

/// Skips a block of (integer, integer) or (integer, bytes) records, which make up most of a
/// manifest, in a loop that does not consult the schema. False for any other item.
bool SkipPairs(Decoder& in, const Type& item, uint64_t count) {
  if (item.fields.size() != 2 || !IsInteger(item.fields[0])) return false;
  Decoder local = in;  // Stays in registers.
  if (IsInteger(item.fields[1])) {
    SkipManyLongs(local, 2 * count);
  } else if (item.fields[1].type->kind == Kind::kBytes) {
    for (; count > 0; --count) {
      local.SkipLongs(1);
      local.Bytes();
    }
  } else {
    return false;
  }
  in = local;
  return true;
}

void SkipBlocks(Decoder& in, const Type& item, bool keyed) {
  while (int64_t count = in.Long()) {
    if (count < 0) {
      in.Bytes();  // A negative count is followed by the block's size.
    } else if (keyed || (item.has_bytes && !SkipPairs(in, item, static_cast<uint64_t>(count)))) {
      for (; count > 0; --count) {
        if (keyed) in.Bytes();
        item.kind == Kind::kRecord ? SkipFields(in, item) : SkipValue(in, item);
      }
    }
  }
}

void SkipNested(Decoder& in, const Type& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      in.Bool();
      break;
    case Kind::kEnum:
      in.Long();
      break;
    case Kind::kFloat:
      in.Float();
      break;
    case Kind::kDouble:
      in.Double();
      break;
    case Kind::kFixed:
      in.Fixed(type.size);
      break;
    case Kind::kArray:
    case Kind::kMap:
      SkipBlocks(in, *type.children[0], type.kind == Kind::kMap);
      break;
    case Kind::kRecord:
      SkipFields(in, type);
      break;
    case Kind::kUnion:
      SkipValue(in, Value(in, type).type());
      break;
    default:
      break;
  }
}

}  // namespace

void Value::Skip() const {
  if (type_->kind == Kind::kArray) return SkipBlocks(*in_, *type_->children[0], /*keyed=*/false);
  SkipValue(*in_, *type_);
}

void Value::ThrowMismatch(Kind expected) const {
  ThrowCorrupt(fmt::format("a value has the type {} where {} is expected", KindName(type_->kind),
                           KindName(expected)));
}

}  // namespace lakepact::avro
