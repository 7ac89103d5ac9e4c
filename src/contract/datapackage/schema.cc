#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "contract/datapackage/datapackage.h"
#include "support/base/text.h"

namespace lakepact::contract::datapackage {
namespace {

constexpr std::string_view kSchemaKeys[] = {"fields",      "primaryKey",    "uniqueKeys",
                                            "foreignKeys", "missingValues", "fieldsMatch"};

// A key is one name or a list of them.
std::span<const Node> NamesIn(const Node& key, Reader& reader) {
  return key.is_scalar() ? std::span(&key, 1) : reader.List(key);
}

std::vector<Field*> FindFields(const Node& key, Asset& asset, Reader& reader) {
  std::vector<Field*> fields;
  for (const Node& name : NamesIn(key, reader)) {
    const auto found = std::ranges::find(asset.fields, reader.Text(name), &Field::name);
    if (found == asset.fields.end()) {
      std::vector<std::string_view> names;
      names.reserve(asset.fields.size());
      for (const Field& field : asset.fields) names.push_back(field.name);
      reader.Fail(name, codes::kUnknownProperty,
                  fmt::format("\"{}\" has no field \"{}\"", asset.name, name.text()),
                  SuggestOneOf(name.text(), names));
    } else if (std::ranges::contains(fields, &*found)) {
      reader.Fail(name, codes::kDuplicateName,
                  fmt::format("the key names \"{}\" twice", name.text()), "remove one");
    } else {
      fields.push_back(&*found);
    }
  }
  return fields;
}

void ReadFields(const Node& list, const Glossary& glossary, Asset& asset, Reader& reader) {
  std::unordered_set<std::string> names;
  for (const Node& node : reader.Mappings(list)) {
    const Field& field = asset.fields.emplace_back(ReadField(node, glossary, reader));
    if (field.name.empty() || names.insert(field.name).second) continue;
    reader.Fail(node["name"], codes::kDuplicateName,
                fmt::format("two fields are named \"{}\"", field.name),
                "rename one, since a table cannot hold both");
  }
}

void ReadUniqueKey(const Node& key, Asset& asset, Reader& reader) {
  const std::vector<Field*> fields = FindFields(key, asset, reader);
  if (fields.size() == 1) fields.front()->unique = true;
  if (fields.size() <= 1) return;
  Rule rule{.kind = RuleKind::kDuplicateValues,
            .thresholds = {{.value = {"0", key.origin()}}},
            .origin = key.origin()};
  for (const Field* field : fields) rule.columns.push_back(field->name);
  asset.rules.push_back(std::move(rule));
}

// The key, with its names in the case that the fields have. No other tool reads a stray key, so
// none has checked its spelling.
Node InTheirCase(const Node& key, const Asset& asset, Reader& reader) {
  std::vector<Node> names(std::from_range, NamesIn(key, reader));
  for (Node& name : names) {
    if (std::ranges::contains(asset.fields, name.text(), &Field::name)) continue;
    const auto field = std::ranges::find_if(asset.fields, [&](const Field& each) {
      return EqualsIgnoreAsciiCase(each.name, name.text());
    });
    if (field != asset.fields.end()) {
      name = Node::Scalar(Node::Kind::kString, field->name, name.origin());
    }
  }
  return Node::Sequence(std::move(names), key.origin());
}

Relationship::Reference Column(const std::string& asset, const std::string& field, const Node& at) {
  return {.text = asset + "." + field, .asset = asset, .path = {field}, .origin = at.origin()};
}

void ReadForeignKey(const Node& key, Asset& asset, Reader& reader) {
  const Node& from = reader.Require(key, "fields");
  const Node& reference = reader.Require(key, "reference");
  if (!reader.IsMapping(reference)) return;
  const Node& to = reader.Require(reference, "fields");
  std::string target = reader.Text(reference["resource"]);
  if (target.empty()) target = asset.name;

  Relationship relationship{.origin = key.origin()};
  for (const Field* field : FindFields(from, asset, reader)) {
    relationship.from.push_back(Column(asset.name, field->name, from));
  }
  for (const Node& name : NamesIn(to, reader)) {
    relationship.to.push_back(Column(target, reader.Text(name), name));
    Relationship::Reference& column = relationship.to.back();
    column.file = reader.Text(reference["package"]);
    if (!column.file.empty()) column.text.insert(0, column.file + "#");
  }
  if (relationship.to.empty() || relationship.to.size() != NamesIn(from, reader).size()) {
    reader.Fail(key, codes::kInvalidValue, "the sides of the foreign key do not pair up",
                "name as many fields under \"reference\" as under \"fields\"");
    return;
  }
  std::string targets;
  for (const auto& column : relationship.to) targets += (targets.empty() ? "" : ",") + column.text;
  asset.rules.push_back({.name = "relationship:" + targets,
                         .skip_reason = "relationships are not checked",
                         .derived = true,
                         .origin = key.origin()});
  asset.relationships.push_back(std::move(relationship));
}

}  // namespace

void ReadSchema(const Node& schema, const Glossary& glossary, Asset& asset, Reader& reader) {
  for (CustomProperty& other : OtherKeys(schema, kSchemaKeys, reader)) {
    if (std::ranges::contains(asset.custom_properties, other.name, &CustomProperty::name)) continue;
    asset.custom_properties.push_back(std::move(other));
  }
  ReadFields(reader.Require(schema, "fields"), glossary, asset, reader);
  ReadAssetLabels(schema, glossary, asset);
  for (Field* field : FindFields(schema["primaryKey"], asset, reader)) {
    field->required = true;
    field->nullable = false;
    asset.primary_key.push_back(field->name);
  }
  for (const Node& key : reader.List(schema["uniqueKeys"])) ReadUniqueKey(key, asset, reader);
  for (const Node& key : reader.Mappings(schema["foreignKeys"])) ReadForeignKey(key, asset, reader);
  static constexpr std::string_view kOfField[] = {"constraints", "required", "unique"};
  ReportMisplaced(ReadStrayKeys(schema, /*is_schema=*/true, asset, reader), kOfField,
                  "the fields that it is meant for", reader);
}

Node ReadStrayKeys(const Node& mapping, bool is_schema, Asset& asset, Reader& reader) {
  std::vector<NodeEntry> rest;
  for (const NodeEntry& entry : mapping.entries()) {
    const std::string& name = entry.key.text();
    const bool is_key = name == "primaryKeys";
    if (asset.fields.empty() || (!is_key && (is_schema || name != "foreignKeys"))) {
      rest.push_back(entry);
      continue;
    }
    reader.Warn(entry.key, codes::kUnknownKey,
                fmt::format("lakepact checks \"{}\" here, but other tools do not", name),
                fmt::format("write it as the schema's {}", is_key ? "primaryKey" : name));
    if (is_key) {
      ReadUniqueKey(InTheirCase(entry.value, asset, reader), asset, reader);
    } else {
      for (const Node& key : reader.Mappings(entry.value)) ReadForeignKey(key, asset, reader);
    }
  }
  return Node::Mapping(std::move(rest), mapping.origin());
}

}  // namespace lakepact::contract::datapackage
