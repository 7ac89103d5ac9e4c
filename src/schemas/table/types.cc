#include "schemas/table/types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "support/base/text.h"

namespace lakepact {
namespace {

struct Keyword {
  std::string_view word;
  TypeRoot root;
};

// The first word of each root is the one that is written.
constexpr auto kKeywords = std::to_array<Keyword>({
    {"BOOLEAN", TypeRoot::kBoolean},
    {"TINYINT", TypeRoot::kTinyInt},
    {"SMALLINT", TypeRoot::kSmallInt},
    {"INT", TypeRoot::kInt},
    {"INTEGER", TypeRoot::kInt},
    {"BIGINT", TypeRoot::kBigInt},
    {"FLOAT", TypeRoot::kFloat},
    {"DOUBLE", TypeRoot::kDouble},
    {"DECIMAL", TypeRoot::kDecimal},
    {"DEC", TypeRoot::kDecimal},
    {"NUMERIC", TypeRoot::kDecimal},
    {"CHAR", TypeRoot::kChar},
    {"VARCHAR", TypeRoot::kVarChar},
    {"STRING", TypeRoot::kVarChar},
    {"BINARY", TypeRoot::kBinary},
    {"VARBINARY", TypeRoot::kVarBinary},
    {"BYTES", TypeRoot::kVarBinary},
    {"DATE", TypeRoot::kDate},
    {"TIME", TypeRoot::kTime},
    {"TIMESTAMP", TypeRoot::kTimestamp},
    {"TIMESTAMP_LTZ", TypeRoot::kTimestampLtz},
    {"ARRAY", TypeRoot::kArray},
    {"MULTISET", TypeRoot::kMultiset},
    {"MAP", TypeRoot::kMap},
    {"ROW", TypeRoot::kRow},
    {"VARIANT", TypeRoot::kVariant},
});

std::string ChildrenToString(const DataType& type) {
  std::vector<std::string> parts;
  parts.reserve(type.children.size());
  for (const DataField& child : type.children) {
    parts.push_back((type.root == TypeRoot::kRow ? child.name + " " : "") + ToString(child.type));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string WithoutNullability(const DataType& type) {
  const std::string_view word = std::ranges::find(kKeywords, type.root, &Keyword::root)->word;
  if (type.length == kMaxLength && type.root == TypeRoot::kVarChar) return "STRING";
  if (type.length == kMaxLength && type.root == TypeRoot::kVarBinary) return "BYTES";
  if (IsText(type) || IsBytes(type)) return fmt::format("{}({})", word, type.length);
  if (IsNested(type)) return fmt::format("{}<{}>", word, ChildrenToString(type));
  switch (type.root) {
    case TypeRoot::kDecimal:
      return fmt::format("DECIMAL({}, {})", type.precision, type.scale);
    case TypeRoot::kTime:
    case TypeRoot::kTimestamp:
      return fmt::format("{}({})", word, type.precision);
    case TypeRoot::kTimestampLtz:
      return fmt::format("TIMESTAMP({}) WITH LOCAL TIME ZONE", type.precision);
    default:
      return std::string(word);
  }
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : rest_(Trim(text)) {}

  std::optional<DataType> Parse() {
    constexpr int kMaxSuffixes = 64;
    std::optional<DataType> type = Primitive();
    for (int suffixes = 0; type && suffixes < kMaxSuffixes; ++suffixes) {
      type->nullable = !Take("NOT NULL");
      if (type->nullable) Take("NULL");
      if (rest_.empty()) return type;
      const bool array = Take("ARRAY");
      if (!array && !Take("MULTISET")) break;
      DataType outer{.root = array ? TypeRoot::kArray : TypeRoot::kMultiset};
      outer.children.push_back({.type = std::move(*type)});
      type = std::move(outer);
    }
    return std::nullopt;
  }

 private:
  // A word, a number or one other character.
  std::string_view Next() {
    const auto end = std::ranges::find_if_not(
        rest_, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    const std::string_view token = rest_.substr(0, std::max<size_t>(1, end - rest_.begin()));
    rest_ = Trim(rest_.substr(token.size()));
    return token;
  }

  bool Take(std::string_view phrase) {
    const std::string_view start = rest_;
    for (const std::string_view word : Split(phrase, ' ')) {
      if (EqualsIgnoreAsciiCase(Next(), word)) continue;
      rest_ = start;
      return false;
    }
    return true;
  }

  // Reads `(a)` or `(a, b)`, if it is there, over the defaults in `out`.
  bool Arguments(std::initializer_list<int*> out) {
    if (!Take("(")) return true;
    for (int* const argument : out) {
      const std::optional<int64_t> value = ParseInt64(Next());
      if (!value || *value > kMaxLength) return false;
      *argument = static_cast<int>(*value);
      if (Take(")")) return true;
      if (!Take(",")) return false;
    }
    return false;
  }

  bool Parameters(std::string_view word, DataType& type) {
    if (word == "STRING" || word == "BYTES") return true;
    if (IsText(type) || IsBytes(type)) {
      type.length = 1;
      return Arguments({&type.length}) && type.length >= 1;
    }
    if (type.root == TypeRoot::kDecimal) {
      type.precision = 10;
      return Arguments({&type.precision, &type.scale}) && type.precision >= 1 &&
             type.precision <= 38 && type.scale <= type.precision;
    }
    if (type.root == TypeRoot::kTime || IsTimestamp(type)) {
      type.precision = type.root == TypeRoot::kTime ? 0 : 6;
      if (!Arguments({&type.precision}) || type.precision > 9) return false;
      if (word == "TIMESTAMP" && Take("WITH LOCAL TIME ZONE")) type.root = TypeRoot::kTimestampLtz;
      if (type.root != TypeRoot::kTimestampLtz) Take("WITHOUT TIME ZONE");
    }
    if (type.root == TypeRoot::kDouble) Take("PRECISION");
    return !IsNested(type);
  }

  std::optional<DataType> Primitive() {
    const std::string word = AsciiUpper(Next());
    const auto* const keyword = std::ranges::find(kKeywords, word, &Keyword::word);
    if (keyword == kKeywords.end()) return std::nullopt;
    DataType type{.root = keyword->root};
    if (!Parameters(word, type)) return std::nullopt;
    return type;
  }

  std::string_view rest_;
};

}  // namespace

bool IsNested(const DataType& type) {
  return type.root == TypeRoot::kArray || type.root == TypeRoot::kMultiset ||
         type.root == TypeRoot::kMap || type.root == TypeRoot::kRow;
}

bool IsText(const DataType& type) {
  return type.root == TypeRoot::kChar || type.root == TypeRoot::kVarChar;
}

bool IsBytes(const DataType& type) {
  return type.root == TypeRoot::kBinary || type.root == TypeRoot::kVarBinary;
}

bool IsTimestamp(const DataType& type) {
  return type.root == TypeRoot::kTimestamp || type.root == TypeRoot::kTimestampLtz;
}

std::string ToString(const DataType& type) {
  return WithoutNullability(type) + (type.nullable ? "" : " NOT NULL");
}

std::optional<DataType> ParseDataType(std::string_view text) { return TypeParser(text).Parse(); }

std::optional<size_t> FindField(const std::vector<DataField>& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &DataField::name);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

std::vector<DataType> TypesOf(const std::vector<DataField>& fields) {
  std::vector<DataType> types;
  types.reserve(fields.size());
  for (const DataField& field : fields) types.push_back(field.type);
  return types;
}

}  // namespace lakepact
