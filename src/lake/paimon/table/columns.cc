#include "lake/paimon/table/columns.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::table {
namespace {

// Java stores other precisions as milliseconds or INT96, which Iceberg does not specify.
bool IsOddTimestamp(const DataType& type) {
  return IsTimestamp(type) && (type.precision < 4 || type.precision > 6);
}

DataType RowOf(const std::vector<DataField>& fields) {
  return {.root = TypeRoot::kRow, .children = fields};
}

// Calls `visit(path, type)` for `type` and all below it.
template <typename Type, typename Visit>
void Walk(const std::string& path, Type& type, const Visit& visit) {
  visit(path, type);
  for (size_t i = 0; i < type.children.size(); ++i) {
    Walk(ChildPath(path, type, i), type.children[i].type, visit);
  }
}

[[noreturn]] void RejectName(std::string_view path, std::string_view reason) {
  throw Error(codes::kInvalidArgument, fmt::format("the column name \"{}\" {}", path, reason),
              "rename the column");
}

// The digits of the type's largest value; 0 unless it is an integer.
int IntegerDigits(TypeRoot root) {
  switch (root) {
    case TypeRoot::kTinyInt:
      return 3;
    case TypeRoot::kSmallInt:
      return 5;
    case TypeRoot::kInt:
      return 10;
    case TypeRoot::kBigInt:
      return 19;
    default:
      return 0;
  }
}

// Lengths and timestamp precisions are checked value by value instead.
bool Widens(const DataType& from, const DataType& to) {
  if (IsText(to)) return IsText(from);
  if (IsBytes(to)) return IsBytes(from);
  const int digits = IntegerDigits(from.root);
  if (to.root == TypeRoot::kDecimal) {
    const int room = to.precision - to.scale;
    if (from.root != TypeRoot::kDecimal) return digits > 0 && digits <= room;
    return from.scale <= to.scale && from.precision - from.scale <= room;
  }
  if (from.root == to.root) return true;
  if (to.root == TypeRoot::kDouble && from.root == TypeRoot::kFloat) return true;
  const int exact_digits = to.root == TypeRoot::kDouble  ? 15
                           : to.root == TypeRoot::kFloat ? 7
                                                         : IntegerDigits(to.root);
  return digits > 0 && digits <= exact_digits;
}

void Compare(const std::string& path, const DataType& given, const DataType& stored,
             std::vector<std::string>& out);

void CompareChild(const std::string& path, const DataType& given, const DataType& stored,
                  bool is_key, std::vector<std::string>& out) {
  if (given.nullable && !stored.nullable && !is_key) {
    out.push_back(fmt::format("\"{}\" may be null, but the table requires it", path));
  }
  Compare(path, given, stored, out);
}

void CompareRows(const std::string& path, const DataType& given, const DataType& stored,
                 std::vector<std::string>& out) {
  for (size_t i = 0; i < given.children.size(); ++i) {
    const DataField& field = given.children[i];
    const std::string child = ChildPath(path, given, i);
    if (const auto match = FindField(stored.children, field.name)) {
      CompareChild(child, field.type, stored.children[*match].type, false, out);
    } else {
      out.push_back(fmt::format("\"{}\" is not in the table", child));
    }
  }
  for (size_t i = 0; i < stored.children.size(); ++i) {
    const DataField& field = stored.children[i];
    if (FindField(given.children, field.name)) continue;
    if (!field.type.nullable || field.default_value) {
      out.push_back(fmt::format("\"{}\" is missing, and the table {}", ChildPath(path, stored, i),
                                field.type.nullable ? "gives it a default value" : "requires it"));
    }
  }
}

void Compare(const std::string& path, const DataType& given, const DataType& stored,
             std::vector<std::string>& out) {
  if (!Widens(given, stored)) {
    out.push_back(
        fmt::format("\"{}\" is {}, but the table has {}", path, ToString(given), ToString(stored)));
  } else if (given.root == TypeRoot::kRow) {
    CompareRows(path, given, stored, out);
  } else {
    for (size_t i = 0; i < given.children.size(); ++i) {
      CompareChild(ChildPath(path, given, i), given.children[i].type, stored.children[i].type,
                   i == 0 && given.root != TypeRoot::kArray, out);
    }
  }
}

}  // namespace

void DefineColumns(std::vector<DataField> fields, paimon::TableSchema& schema) {
  for (DataField& field : fields) {
    Walk(field.name, field.type, [](const std::string&, DataType& type) {
      if (IsOddTimestamp(type)) type.precision = 6;
    });
  }
  schema.highest_field_id = paimon::AssignFieldIds(fields, 1);
  schema.fields = std::move(fields);
}

void CheckNames(const std::vector<DataField>& fields) {
  constexpr auto kReserved = std::to_array<std::string_view>(
      {"_SEQUENCE_NUMBER", "_VALUE_KIND", "_LEVEL", "_ROW_ID", "rowkind"});
  for (const DataField& field : fields) {
    if (field.name.starts_with("_KEY_") || std::ranges::contains(kReserved, field.name)) {
      RejectName(field.name, "is reserved by Paimon");
    }
  }
  const DataType table = RowOf(fields);
  Walk("", table, [](const std::string& path, const DataType& type) {
    if (type.root != TypeRoot::kRow) return;
    if (type.children.empty()) {
      throw Error(codes::kInvalidArgument, path.empty()
                                               ? "a table needs at least one column"
                                               : fmt::format("\"{}\" has no fields", path));
    }
    std::set<std::string_view> seen;
    for (size_t i = 0; i < type.children.size(); ++i) {
      const std::string& name = type.children[i].name;
      const std::string child = ChildPath(path, type, i);
      if (Trim(name).empty()) RejectName(child, "is blank");
      if (EscapeInvalidUtf8(name) != name) RejectName(child, "is not UTF-8");
      if (!seen.insert(name).second) RejectName(child, "is used twice");
    }
  });
}

void CheckTypes(const std::vector<DataField>& fields) {
  const DataType table = RowOf(fields);
  Walk("", table, [](const std::string& path, const DataType& type) {
    if (type.root != TypeRoot::kTime && type.root != TypeRoot::kVariant && !IsOddTimestamp(type)) {
      return;
    }
    throw Error(
        codes::kUnsupported,
        fmt::format("cannot write to a table with a column of type {} (\"{}\")", ToString(type),
                    path),
        IsTimestamp(type) ? "timestamps need a precision of 4 to 6" : "store the values as text");
  });
}

std::vector<std::string> FindDifferences(const std::vector<DataField>& given,
                                         const std::vector<DataField>& stored) {
  std::vector<std::string> differences;
  CompareRows("", RowOf(given), RowOf(stored), differences);
  return differences;
}

}  // namespace lakepact::table
