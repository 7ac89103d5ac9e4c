#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/datapackage/datapackage.h"
#include "contract/spelled_values.h"
#include "contract/unrunnable.h"
#include "support/base/yaml.h"

namespace lakepact::contract::datapackage {
namespace {

using enum TypeKind;

constexpr std::string_view kConstraintKeys[] = {
    "required", "unique",  "minLength",  "maxLength",        "minimum",         "maximum",
    "enum",     "pattern", "jsonSchema", "exclusiveMinimum", "exclusiveMaximum"};

// An XML Schema pattern in ECMA-262: it matches the whole value, and `\w` is any script's letter.
std::string Anchor(const Node& node, Reader& reader) {
  constexpr std::string_view kWord = R"(\p{L}\p{M}\p{N}_)";
  const std::string_view pattern = node.text();
  std::string out;
  bool in_class = false;
  int depth = 0;
  for (size_t at = 0; at < pattern.size();) {
    const std::string_view token = pattern.substr(at, pattern[at] == '\\' ? 2 : 1);
    if (token == "\\i" || token == "\\I" || token == "\\c" || token == "\\C" ||
        (in_class && pattern.substr(at).starts_with("-["))) {
      reader.Fail(node, codes::kUnsupported,
                  fmt::format("the pattern uses {}, which is not supported",
                              token == "-" ? "class subtraction" : token),
                  "list the characters in brackets");
    }
    if (token == "[" || token == "]") in_class = token == "[";
    if (!in_class && (token == "(" || token == ")")) depth += token == "(" ? 1 : -1;
    // A pattern with an unbalanced parenthesis is left as it is, so that it fails to compile.
    // Inside the anchoring group it might compile.
    if (depth < 0) return node.text();
    if (token == "\\w" && in_class) {
      out += kWord;
    } else if (!in_class && (token == "\\w" || token == "\\W")) {
      out += fmt::format("[{}{}]", token == "\\W" ? "^" : "", kWord);
    } else {
      out += token;
    }
    at += token.size();
  }
  return "^(?:" + out + ")$";
}

class ConstraintReader {
 public:
  ConstraintReader(const Node& node, Field& field, Reader& reader)
      : categories_(node["categories"]),
        given_(node["constraints"]),
        field_(field),
        limits_(field.constraints),
        kind_(field.type.kind),
        reader_(reader) {}

  void Read() {
    if (reader_.IsMapping(given_)) {
      reader_.CheckKeys(RefuseProtection(given_, "move it up, beside the field's name", reader_),
                        {.enforced = kConstraintKeys});
    }
    field_.required = reader_.Flag(given_["required"]);
    field_.nullable = !field_.required;
    field_.unique = reader_.Flag(given_["unique"]);
    ReadLength("minLength", limits_.min_length, limits_.min_items, limits_.min_properties);
    ReadLength("maxLength", limits_.max_length, limits_.max_items, limits_.max_properties);
    ReadBound("minimum", ">=", limits_.minimums);
    ReadBound("exclusiveMinimum", ">", limits_.minimums);
    ReadBound("maximum", "<=", limits_.maximums);
    ReadBound("exclusiveMaximum", "<", limits_.maximums);
    ReadPattern();
    ReadAllowedValues();
    Skip("jsonSchema");
  }

 private:
  bool IsNumber() const { return kind_ == kInteger || kind_ == kFloat; }

  // The constraint stays in the contract, and stops a run that does not skip it.
  void Skip(const std::string& key) {
    const Node& node = given_[key];
    if (!node.has_value()) return;
    field_.custom_properties.push_back({key, node});
    field_.rules.push_back(
        {.name = field_.name + "." + key,
         .skip_reason = std::string(kUncheckedConstraint),
         .description = fmt::format("The constraint {} is not checked on this type.", key),
         .origin = node.origin()});
    reader_.Warn(
        node, codes::kNotApplicable,
        fmt::format("\"{}\" is not checked on a field of this type", key),
        fmt::format("a run stops at it, unless it has --skip-rule {}.{}", field_.name, key));
  }

  // A number in quotes is spelt like the field's data.
  std::optional<Literal> Value(const Node& node) {
    if (!IsNumber() || node.kind() != Node::Kind::kString) return reader_.Scalar(node);
    return Literal{PlainNumber(node.text(), field_.spelling).value_or(node.text()), node.origin()};
  }

  void ReadLength(const std::string& key, std::optional<int64_t>& of_text,
                  std::optional<int64_t>& of_array, std::optional<int64_t>& of_object) {
    if (kind_ == kString || kind_ == kBinary) {
      of_text = reader_.Integer(given_[key]);
    } else if (kind_ == kArray || kind_ == kObject) {
      (kind_ == kArray ? of_array : of_object) = reader_.Integer(given_[key]);
    } else {
      Skip(key);
    }
  }

  void ReadBound(const std::string& key, std::string_view comparison, std::vector<Bound>& bounds) {
    const Node& node = given_[key];
    if (field_.spelling.form == ValueForm::kYearMonth && IsYearMonth(node.text())) {
      // Stored as text, which sorts as the months do.
      field_.rules.push_back(
          {.name = field_.name + "." + key,
           .kind = RuleKind::kSql,
           .sql = {fmt::format("${{property}} {} '{}'", comparison, node.text()), node.origin()},
           .origin = node.origin()});
    } else if (!IsNumber() && kind_ != kDate && kind_ != kTime && kind_ != kTimestamp) {
      Skip(key);
    } else if (std::optional<Literal> value = Value(node)) {
      if (IsNumber() && !IsDecimalNumber(value->text) && !reader_.Number(node)) return;
      bounds.push_back({*std::move(value), /*exclusive=*/comparison.size() == 1});
    }
  }

  void ReadPattern() {
    const Node& node = given_["pattern"];
    if (kind_ != kString) {
      Skip("pattern");
    } else if (reader_.Scalar(node)) {
      limits_.pattern = Literal{Anchor(node, reader_), node.origin()};
    }
  }

  // An enum is a subset of the categories, so it is the stricter.
  void ReadAllowedValues() {
    const Node& list = Either(given_["enum"], categories_);
    const bool structured = kind_ == kArray || kind_ == kObject ||
                            !std::ranges::all_of(given_["enum"].items(), [](const Node& item) {
                              return !item.is_sequence() && !item.is_mapping();
                            });
    const bool labelled = std::ranges::any_of(categories_.items(), &Node::is_mapping);
    if (categories_.has_value() && (labelled || structured || &list != &categories_)) {
      field_.custom_properties.push_back({"categories", categories_});
    }
    if (structured) {
      Skip("enum");
      return;
    }
    std::vector<Literal> values;
    for (const Node& item : reader_.List(list)) {
      if (auto value = Value(Either(item["value"], item))) values.push_back(*std::move(value));
    }
    if (!list.is_sequence()) return;
    if (list.items().empty()) {
      reader_.Fail(list, codes::kInvalidValue, "the list allows no value",
                   "list the values, or remove it");
    }
    limits_.allowed_values = std::move(values);
  }

  const Node& categories_;
  const Node& given_;
  Field& field_;
  Constraints& limits_;
  TypeKind kind_;
  Reader& reader_;
};

}  // namespace

void ReadConstraints(const Node& node, Field& field, Reader& reader) {
  static constexpr std::string_view kOfSchema[] = {"primaryKey", "foreignKeys", "uniqueKeys"};
  ReportMisplaced(node, kConstraintKeys, "the field's constraints", reader);
  ReportMisplaced(node, kOfSchema, "the schema, beside its fields", reader);
  ConstraintReader(node, field, reader).Read();
}

}  // namespace lakepact::contract::datapackage
