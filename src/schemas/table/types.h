#pragma once

// The SQL types of stored columns. Contracts, casts and sinks speak in these, and each table format
// writes them into its own metadata.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact {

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

/// The SQL spelling, such as `DECIMAL(10, 2) NOT NULL` or `ARRAY<INT>`.
std::string ToString(const DataType& type);

/// A type in one string: a primitive type, perhaps followed by `ARRAY`
/// or `MULTISET`. Nullopt for anything else, and for a length or precision out of range.
std::optional<DataType> ParseDataType(std::string_view text);

/// The index of the field with exactly this name.
std::optional<size_t> FindField(const std::vector<DataField>& fields, std::string_view name);

std::vector<DataType> TypesOf(const std::vector<DataField>& fields);

}  // namespace lakepact
