#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::avro {

enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kArray,
  kMap,
  kRecord,
  kUnion,
};

std::string_view KindName(Kind kind);

inline constexpr int kNoId = -1;

struct Type;

struct Field {
  std::string name;
  /// The `field-id` attribute, or the id from `Schema::AssignIds`.
  int id = kNoId;
  const Type* type = nullptr;
  /// The position in its record.
  size_t index = 0;
};

/// A node of a `Schema`, which owns it.
struct Type {
  Kind kind = Kind::kNull;
  /// False if its values take no bytes: null, or a record of such types.
  bool has_bytes = true;
  int depth = 1;
  /// kFixed: the length.
  size_t size = 0;
  /// kArray and kMap: the item. kUnion: the branches.
  std::vector<const Type*> children;
  std::vector<Field> fields;
  /// The positions of the fields that take bytes. Decoding visits only these, which keeps its
  /// time in proportion to the input.
  std::vector<size_t> stored_fields;
  /// kEnum: its values.
  std::vector<std::string> symbols;
  std::string logical_type;
  /// Iceberg sets this to false on a `timestamp-micros` that has no time zone.
  bool adjusts_to_utc = true;
  /// The logical type `decimal`.
  int precision = 0;
  int scale = 0;

  /// The first branch of a union that is not null; otherwise this type.
  const Type& NonNull() const;
  /// A field of `NonNull()`, or null.
  const Field* Find(std::string_view name) const;
  const Field* Find(int id) const;
  /// Like `Find`, but throws Error with kCorrupt.
  const Field& Require(std::string_view name) const;
};

struct NamedId {
  std::string_view name;
  int id = kNoId;
};

/// A writer's schema. Immutable once its ids are assigned, and then thread-safe.
class Schema {
 public:
  /// Throws Error with kCorrupt, also for a recursive type or one nested over 64 deep.
  static Schema Parse(std::string_view json);

  const Type& root() const { return *root_; }

  /// Gives ids by name to the fields, at any depth, that have none, so that a reader can switch
  /// on ids whether or not the format stores them.
  void AssignIds(std::span<const NamedId> ids);

 private:
  std::vector<std::unique_ptr<Type>> types_;
  const Type* root_ = nullptr;
};

}  // namespace lakepact::avro
