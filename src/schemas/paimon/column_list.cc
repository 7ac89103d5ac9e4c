#include "schemas/paimon/column_list.h"

#include <fmt/format.h>
#include <array>
#include <string>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

constexpr int kMaxColumnDepth = 64;
constexpr std::string_view kSpace = " \t\r\n";

// What other dialects call a type. Paimon itself would give a bare VARCHAR the length 1.
constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"VARCHAR", "STRING"},
     {"TEXT", "STRING"},
     {"VARBINARY", "BYTES"},
     {"BINARY", "BYTES"},
     {"BOOL", "BOOLEAN"},
     {"LONG", "BIGINT"},
     {"TIMESTAMPTZ", "TIMESTAMP_LTZ"}});

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::vector<DataField> Parse() {
    std::vector<DataField> fields = Fields(0);
    if (!Trim(rest_).empty()) Fail("a comma");
    return fields;
  }

 private:
  std::vector<DataField> Fields(int depth) {
    std::vector<DataField> fields;
    while (fields.empty() || Take(",")) {
      std::string name = Name();
      Take(":");
      fields.push_back({.name = std::move(name), .type = Type(depth)});
    }
    return fields;
  }

  std::string Name() {
    rest_ = Trim(rest_);
    if (rest_.starts_with('"') || rest_.starts_with('`')) return Quoted(rest_.front());
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" \t\r\n,:<>()"));
    if (name.empty()) Fail("a column's name");
    rest_.remove_prefix(name.size());
    return std::string(name);
  }

  // A doubled quote stands for itself.
  std::string Quoted(char quote) {
    std::string name;
    while (true) {
      const size_t end = rest_.find(quote, 1);
      if (end == std::string_view::npos) Fail("a closing quote");
      name += rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(quote)) return name;
      name += quote;
    }
  }

  DataType Type(int depth) {
    if (depth > kMaxColumnDepth) Fail("a type that is less deeply nested");
    DataType type;
    if (Open("ARRAY")) {
      type = {.root = TypeRoot::kArray, .children = {{.type = Type(depth + 1)}}};
    } else if (Open("MULTISET")) {
      type = {.root = TypeRoot::kMultiset, .children = {{.type = Type(depth + 1)}}};
    } else if (Open("MAP")) {
      type = {.root = TypeRoot::kMap, .children = {{.type = Type(depth + 1)}}};
      if (!Take(",")) Fail("a comma and the type of the map's values");
      type.children.push_back({.type = Type(depth + 1)});
    } else if (Open("ROW") || Open("STRUCT")) {
      type = {.root = TypeRoot::kRow, .children = Fields(depth + 1)};
    } else {
      return Primitive();
    }
    if (!Take(">")) Fail("\">\"");
    type.nullable = !Take("NOT");
    if (!Take("NULL") && !type.nullable) Fail("NULL");
    return type;
  }

  DataType Primitive() {
    rest_ = Trim(rest_);
    size_t end = 0;
    for (bool inside = false; end < rest_.size(); ++end) {
      if (rest_[end] == '(' || rest_[end] == ')') inside = rest_[end] == '(';
      if (!inside && (rest_[end] == ',' || rest_[end] == '>')) break;
    }
    std::string text = AsciiUpper(Trim(rest_.substr(0, end)));
    for (const auto& [alias, name] : kAliases) {
      if (std::string_view(text).substr(0, text.find_first_of(kSpace)) == alias &&
          !text.contains('(')) {
        text.replace(0, alias.size(), name);
      }
    }
    const std::optional<DataType> type = ParseDataType(text);
    if (!type) Fail("a type");
    rest_.remove_prefix(end);
    return *type;
  }

  bool Take(std::string_view word) {
    rest_ = Trim(rest_);
    if (!EqualsIgnoreAsciiCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool Open(std::string_view keyword) {
    const std::string_view before = rest_;
    if (Take(keyword) && Take("<")) return true;
    rest_ = before;
    return false;
  }

  [[noreturn]] void Fail(std::string_view expected) const {
    throw Error(
        codes::kInvalidArgument,
        fmt::format("expected {} {}", expected,
                    rest_.empty() ? "at the end of the columns"
                                  : fmt::format("at \"{:.40}\"", Printable(rest_))),
        "write columns as in \"id BIGINT NOT NULL, price DECIMAL(9, 2), tags ARRAY<STRING>\"");
  }

  std::string_view rest_;
};

}  // namespace

std::vector<DataField> ParseColumnList(std::string_view text) { return Parser(text).Parse(); }

}  // namespace lakepact::paimon
