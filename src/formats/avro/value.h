#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/avro/decoder.h"
#include "formats/avro/schema.h"

namespace lakepact::avro {

/// The next value in a decoder, with its writer's type; a union is already resolved to its branch.
/// Read it at most once. Reading it as a type that it does not have throws Error with kCorrupt.
///
///     record.Fields([&](const Field& field, Value value) {
///       switch (field.id) {
///         case kName: file.name = value.Bytes(); break;
///         case kSize: file.size = value.Long(); break;
///         default: break;  // Skipped.
///       }
///     });
class Value {
 public:
  Value(Decoder& in, const Type& type) : in_(&in), type_(&type) {
    if (type.kind != Kind::kUnion) return;
    const auto branch = static_cast<size_t>(in.Long());
    if (branch >= type.children.size()) ThrowCorrupt("a union has no such branch");
    type_ = type.children[branch];
  }

  const Type& type() const { return *type_; }
  bool is_null() const { return type_->kind == Kind::kNull; }

  bool Bool() const { return Expect(Kind::kBoolean).Bool(); }
  /// Takes a long that fits, too.
  int32_t Int() const { return Expect(Kind::kInt, Kind::kLong).Int(); }
  int64_t Long() const { return Expect(Kind::kLong, Kind::kInt).Long(); }
  float Float() const { return Expect(Kind::kFloat).Float(); }
  double Double() const {
    return type_->kind == Kind::kFloat ? in_->Float() : Expect(Kind::kDouble).Double();
  }
  /// A string, bytes or fixed, as a view into the decoder's input.
  std::string_view Bytes() const {
    if (type_->kind == Kind::kFixed) return in_->Fixed(type_->size);
    return Expect(Kind::kBytes, Kind::kString).Bytes();
  }
  /// An enum's value, as a view into its schema.
  std::string_view Symbol() const {
    const auto index = static_cast<size_t>(Expect(Kind::kEnum).Long());
    if (index >= type_->symbols.size()) ThrowCorrupt("an enum has no such symbol");
    return type_->symbols[index];
  }
  std::string String() const { return std::string(Bytes()); }

  /// Calls `visit(field, value)` for each field of a record that is not null or empty of bytes.
  /// A value that `visit` leaves unread is skipped.
  template <typename Visit>
  void Fields(Visit visit) const {
    Expect(Kind::kRecord);
    for (const size_t index : type_->stored_fields) {
      const Field& field = type_->fields[index];
      const Value value(*in_, *field.type);
      if (!value.is_null()) value.Offer([&](Value offered) { visit(field, offered); });
    }
  }

  /// Calls `visit(value)` for each item of an array, nulls included. Unread items are skipped.
  template <typename Visit>
  void Items(Visit visit) const {
    Expect(Kind::kArray);
    const Type& item = *type_->children[0];
    while (size_t count = in_->BlockCount()) {
      if (!item.has_bytes) ThrowCorrupt("an array's items hold no data");
      for (; count > 0; --count) Value(*in_, item).Offer(visit);
    }
  }

  /// Calls `visit(*this)`, and skips the value if that left it unread.
  template <typename Visit>
  void Offer(Visit&& visit) const {
    const size_t before = in_->remaining();
    visit(*this);
    if (in_->remaining() == before) Skip();
  }

  void Skip() const;

  /// For a loop that has checked `type()` and decodes the value itself.
  Decoder& decoder() const { return *in_; }

 private:
  Decoder& Expect(Kind kind) const { return Expect(kind, kind); }
  Decoder& Expect(Kind kind, Kind other) const {
    if (type_->kind != kind && type_->kind != other) [[unlikely]] {
      ThrowMismatch(kind);
    }
    return *in_;
  }
  [[noreturn]] void ThrowMismatch(Kind expected) const;

  Decoder* in_;
  const Type* type_;
};

}  // namespace lakepact::avro
