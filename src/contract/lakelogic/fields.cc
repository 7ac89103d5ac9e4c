#include <fmt/format.h>
#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "contract/lakelogic/lakelogic.h"
#include "contract/lakelogic/parts.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"
#include "contract/unrunnable.h"
#include "support/base/text.h"

namespace lakepact::contract::lakelogic {
namespace {

constexpr std::string_view kEnforcedFieldKeys =
    "name type required nullable pii phi sensitive masking masking_format accepted_values min max "
    "max_length foreign_key rules classification already_masked rounding format";
constexpr std::string_view kDescriptiveFieldKeys =
    "description security_groups pii_vault milestone generated extraction_task "
    "extraction_examples range tags";

// "tokenize" is LakeLogic's old name for "encrypt".
void ReadColumnLabels(const Node& node, const Glossary& glossary, Field& field, Context& context) {
  if (node["classification"].has_value() && field.mask_cause == MaskCause::kUnknownLabel &&
      field.mask_label == field.classification) {
    field.mask = Mask::kNone;
    field.mask_cause = MaskCause::kUnmarked;
  }
  field.classification = context.TextOr(node["classification"], field.classification);
  const bool tokenizes = EqualsIgnoreAsciiCase(node["masking"].text(), "tokenize");
  ReadProtection(tokenizes ? With(node, "masking", StringNode("encrypt")) : node, glossary, field,
                 context);
}

bool HoldsMask(const Field& field) {
  return field.mask != Mask::kNone || std::ranges::any_of(field.type.children, HoldsMask);
}

void ReadBound(const Node& node, const Type& type, std::vector<Bound>& side, Context& context) {
  using enum TypeKind;
  if (!node.has_value()) return;
  const bool is_number = type.kind == kInteger || type.kind == kFloat || type.kind == kDecimal;
  if (!is_number && type.kind != kDate && type.kind != kTime && type.kind != kTimestamp) {
    context.Fail(node, codes::kNotApplicable, "only a number, a date or a time has a bound",
                 "change the field's type, or use max_length or a row rule");
  } else if (auto value = is_number ? context.Number(node) : context.Scalar(node)) {
    side = {{.value = *std::move(value)}};
  }
}

void ReadFormat(const Node& format, Field& field, Context& context) {
  if (!format.has_value()) return;
  if (!IsTemporal(field.type)) {
    context.Warn(format, codes::kNotApplicable, "only a date or a time has a format",
                 "remove it, or use a row rule");
  } else if (format.text().contains('%')) {
    field.spelling.strptime = format.text();
  } else {
    field.constraints.format = context.Scalar(format);
  }
}

void ReadFieldConstraints(const Node& node, Field& field, Context& context) {
  Constraints& limits = field.constraints;
  ReadBound(node["min"], field.type, limits.minimums, context);
  ReadBound(node["max"], field.type, limits.maximums, context);
  ReadFormat(node["format"], field, context);
  if (const auto length = context.Integer(node["max_length"])) limits.max_length = length;
  if (auto values = context.Scalars(node["accepted_values"]); values && !values->empty()) {
    limits.allowed_values = std::move(values);
  }
}

void ReadPresence(const Node& node, Field& field, Context& context) {
  const std::optional<bool> required = context.Bool(node["required"]);
  const std::optional<bool> nullable = context.Bool(node["nullable"]);
  if (!required && !nullable) return;
  field.required = required == true || nullable == false;
  field.nullable = !field.required;
}

void ReadRules(const Node& node, Field& field, const Execution& execution, Context& context) {
  for (const Node& entry : context.Mappings(node["rules"])) {
    std::ranges::move(ReadRowRules(entry, execution, context), std::back_inserter(field.rules));
  }
  const Node& key = node["foreign_key"];
  if (!context.Open(key, "contract column severity")) return;
  context.Needed(key, "column");
  std::string reason =
      fmt::format("it points to the contract \"{}\", which is not part of this run",
                  context.Needed(key, "contract"));
  // LakeLogic never checks it either, but whoever writes this severity expects a check.
  if (key["severity"].text() == "error") reason = kEnforcedForeignKey;
  field.rules.push_back(UncheckedRule(key, field.name + "_foreign_key", std::move(reason)));
}

void Amend(const Node& node, Field& field, const Execution& execution, Context& context) {
  field.description = context.TextOr(node["description"], field.description);
  ReadPresence(node, field, context);
  ReadRules(node, field, execution, context);
  if (node["type"].has_value()) {
    std::optional<Type> type = ReadType(node["type"], context);
    if (!type) return;
    if (field.mask == Mask::kNone && HoldsMask(field)) {
      context.Fail(node["type"], codes::kNotApplicable,
                   fmt::format("this type would drop the masks inside \"{}\"", field.name),
                   "remove it, and change the type in the schema");
    }
    field.type = *std::move(type);
    field.physical_type = node["type"].text();
  }
  if (node["rounding"].has_value()) ReadRounding(node["rounding"], field.type, context);
  ReadFieldConstraints(node, field, context);
}

// The entry without what ODCS says too.
Node Residue(const Node& node) {
  static constexpr std::string_view kSaidByOdcs[] = {
      "type",       "required",    "nullable",       "accepted_values", "min",   "max",
      "max_length", "description", "classification", "rounding",        "format"};
  std::vector<NodeEntry> entries;
  for (const NodeEntry& entry : node.entries()) {
    if (!std::ranges::contains(kSaidByOdcs, entry.key.text())) entries.push_back(entry);
  }
  return Node::Mapping(std::move(entries), node.origin());
}

}  // namespace

std::optional<Type> ParseType(std::string_view name) {
  PhysicalType parsed = ParsePhysicalType(name);
  return parsed.problem.empty() ? std::move(parsed.type) : std::nullopt;
}

std::optional<Type> ReadType(const Node& node, Context& context) {
  static constexpr std::string_view kUsual[] = {"string",  "int",   "integer",   "long",
                                                "bigint",  "float", "double",    "decimal",
                                                "boolean", "date",  "timestamp", "binary"};
  const std::string name = context.Text(node);
  if (!node.is_scalar()) return std::nullopt;
  std::optional<Type> type = ParseType(name);
  if (!type) {
    const std::string problem = ParsePhysicalType(name).problem;
    context.Fail(
        node, codes::kInvalidType,
        fmt::format("\"{}\" is not a type{}{}", name, problem.empty() ? "" : ": ", problem),
        problem.empty() ? SuggestOneOf(name, kUsual)
                        : "write it like decimal(10, 2) or struct<a:int>");
  }
  return type;
}

Node ReadModel(const Node& model, const Glossary& glossary, Asset& asset, Context& context) {
  if (!context.Open(model, "fields", "grain grain_key")) return {};
  std::unordered_map<std::string, size_t> declared;
  for (size_t i = 0; i < asset.fields.size(); ++i) declared[asset.fields[i].stored_name()] = i;
  std::unordered_set<std::string> seen;
  std::vector<Node> residues;
  for (const Node& node : context.Mappings(model["fields"])) {
    context.Open(WithoutProtection(node, glossary), kEnforcedFieldKeys, kDescriptiveFieldKeys);
    const std::string name = context.Needed(node, "name");
    if (!name.empty() && !seen.insert(name).second) {
      context.Fail(node["name"], codes::kDuplicateName,
                   fmt::format("two fields are named \"{}\"", name), "rename or remove one");
    }
    const auto found = declared.find(name);
    if (found == declared.end()) {
      context.Require(node, "type");
      asset.fields.push_back({.name = name, .origin = node.origin()});
    }
    Field& field = found == declared.end() ? asset.fields.back() : asset.fields[found->second];
    ReadColumnLabels(node, glossary, field, context);
    Amend(node, field, asset.execution, context);
    Node residue = Residue(node);
    if (residue.entries().size() > 1) residues.push_back(std::move(residue));
  }
  return With(model, "fields", Node::Sequence(std::move(residues)));
}

}  // namespace lakepact::contract::lakelogic
