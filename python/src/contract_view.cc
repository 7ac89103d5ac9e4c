#include "contract_view.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "contract/masks.h"
#include "errors.h"
#include "support/base/json.h"
#include "support/base/node_writer.h"

namespace lakepact::python {
namespace {

using contract::Asset;
using contract::Contract;
using contract::Standard;
using contract::TypeKind;

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

// As text, so that a number keeps every digit on its way to Python.
Json Exact(const Node& node) { return WriteJson(node); }

std::string ContractTypeName(const contract::Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean:
      return "boolean";
    case TypeKind::kInteger:
      return "integer";
    case TypeKind::kFloat:
      return type.bits == 32 ? "real" : "double";
    case TypeKind::kDecimal:
      return fmt::format("decimal({}, {})", type.precision, type.scale);
    case TypeKind::kString:
      return "string";
    case TypeKind::kBinary:
      return "binary";
    case TypeKind::kDate:
      return "date";
    case TypeKind::kTime:
      return "time";
    case TypeKind::kTimestamp:
      return type.has_timezone ? "timestamp" : "timestamp_ntz";
    case TypeKind::kObject:
      return "object";
    case TypeKind::kArray:
      return "array";
    case TypeKind::kMap:
      return "map";
    case TypeKind::kVector:
      return "vector";
  }
  std::unreachable();
}

Json Fields(const std::vector<contract::Field>& fields) {
  Json list = Json::array();
  for (const contract::Field& field : fields) {
    const Json mask = contract::kMaskNames.at(std::to_underlying(field.mask));
    list.push_back({{"name", field.name},
                    {"type", ContractTypeName(field.type)},
                    {"required", !field.nullable},
                    {"pii", field.pii},
                    {"sensitive", field.sensitive},
                    {"classification", OrNull(field.classification)},
                    {"masking", field.mask == contract::Mask::kNone ? Json() : mask},
                    {"description", OrNull(field.description)},
                    {"fields", Fields(field.type.children)}});
  }
  return list;
}

Node TextNode(std::string text) { return Node::Scalar(Node::Kind::kString, std::move(text)); }

Node ToMapping(const std::vector<contract::CustomProperty>& properties) {
  std::vector<NodeEntry> entries;
  entries.reserve(properties.size());
  for (const auto& property : properties)
    entries.push_back({TextNode(property.name), property.value});
  return Node::Mapping(std::move(entries));
}

// Those that do not stand for freshness.
std::vector<Node> OtherServiceLevels(const Contract& contract) {
  using Kind = contract::ServiceLevel::Kind;
  std::vector<Node> levels;
  for (const contract::ServiceLevel& level : contract.service_levels) {
    if (level.kind == Kind::kLatency || level.kind == Kind::kFrequency) continue;
    contract::Carried keys = {{"property", TextNode(level.property)}, {"value", level.value}};
    if (!level.unit.empty()) keys.push_back({"unit", TextNode(level.unit)});
    if (!level.element.empty()) keys.push_back({"element", TextNode(level.element)});
    keys.append_range(level.carried);
    levels.push_back(ToMapping(keys));
  }
  return levels;
}

// Each value is JSON text.
Json Metadata(const Contract& contract, const Asset& asset) {
  Json metadata = Json::object();
  const auto add = [&](const char* key, const Json& value) {
    if (!value.empty()) metadata[key] = JsonText(value);
  };
  if (contract.standard == Standard::kOdcs || contract.standard == Standard::kLegacyOdcs) {
    add("odcs_api_version", OrNull(contract.api_version));
    add("odcs_id", OrNull(contract.id));
  }
  add("tenant", OrNull(contract.tenant));
  add("tags", contract.tags);
  if (!contract.custom_properties.empty()) {
    metadata["odcs_custom_properties"] = Exact(ToMapping(contract.custom_properties));
  }
  if (std::vector<Node> levels = OtherServiceLevels(contract); !levels.empty()) {
    metadata["odcs_sla_properties"] = Exact(Node::Sequence(std::move(levels)));
  }
  for (const NodeEntry& entry : asset.execution.declared["metadata"].entries()) {
    metadata[entry.key.text()] = Exact(entry.value);
  }
  return metadata;
}

}  // namespace

std::string DescribeContract(const Contract& contract, const Asset* asset) {
  static const Asset no_asset;
  const Asset& chosen = asset == nullptr ? no_asset : *asset;
  const Json version = OrNull(contract.version.empty() ? contract.api_version : contract.version);
  return JsonText({{"info",
                    {{"title", OrNull(contract.title().empty() ? chosen.name : contract.title())},
                     {"version", version},
                     {"status", OrNull(contract.status)},
                     {"description", OrNull(contract.description)},
                     {"owner", OrNull(contract.owner)},
                     {"domain", OrNull(contract.domain)},
                     {"data_product", OrNull(contract.data_product)},
                     {"table_name", OrNull(chosen.stored_name())}}},
                   {"metadata", Metadata(contract, chosen)},
                   {"fields", Fields(chosen.fields)},
                   {"primary_key", chosen.primary_key}});
}

}  // namespace lakepact::python
