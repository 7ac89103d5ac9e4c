#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::paimon {

enum class TypeRoot {
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kFloat,
  kDouble,
  kDecimal,
  kChar,
  kVarChar,
  kBinary,
  kVarBinary,
  kDate,
  kTime,
  kTimestamp,
  kTimestampLtz,
  kArray,
  kMultiset,
  kMap,
  kRow,
  kVariant,
};

/// The length of STRING and BYTES, which are the longest VARCHAR and VARBINARY.
inline constexpr int kMaxLength = 2147483647;

struct DataField;

struct DataType {
  TypeRoot root = TypeRoot::kVarChar;
  bool nullable = true;
  /// Text and bytes.
  int length = kMaxLength;
  /// Decimals, times and timestamps.
  int precision = 0;
  int scale = 0;
  /// kRow: its fields. kArray and kMultiset: the element. kMap: the key, then the value.
  /// Only a row's fields have ids and names.
  std::vector<DataField> children;
};

struct DataField {
  int id = 0;
  std::string name;
  DataType type;
  std::optional<std::string> description;
  std::optional<std::string> default_value;
};

/// ARRAY, MULTISET, MAP or ROW.
bool IsNested(const DataType& type);
/// CHAR, VARCHAR or STRING.
bool IsText(const DataType& type);
/// BINARY, VARBINARY or BYTES.
bool IsBytes(const DataType& type);
/// With or without the local zone.
bool IsTimestamp(const DataType& type);

/// Paimon's SQL spelling, such as `DECIMAL(10, 2) NOT NULL` or `ARRAY<INT>`.
std::string ToString(const DataType& type);

/// A type as a schema file spells it in one string: a primitive type, perhaps followed by `ARRAY`
/// or `MULTISET`. Nullopt for anything else, and for a length or precision out of range.
std::optional<DataType> ParseType(std::string_view text);

/// The Parquet and Iceberg ids of a collection's children. `field_id` is that of the nearest
/// enclosing named field, and `depth` counts the collections below it, from 1. A map's value takes
/// `ElementId`.
constexpr int ElementId(int field_id, int depth) { return 536870911 + 1024 * field_id + depth; }
constexpr int MapKeyId(int field_id, int depth) { return 536870911 - 1024 * field_id - depth; }

}  // namespace lakepact::paimon
