#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "contract/lakelogic/lakelogic.h"
#include "contract/odcs/odcs.h"
#include "contract/service_levels.h"
#include "contract/sql_dialect.h"
#include "contract/unrunnable.h"

namespace lakepact::contract::odcs {
namespace {

constexpr std::string_view kEnforcedContractKeys[] = {"apiVersion", "schema", "slaProperties",
                                                      "customProperties", kLabelsSetting};
// Those that have a member in the model come first.
constexpr std::string_view kDescriptiveContractKeys[] = {"kind",
                                                         "id",
                                                         "name",
                                                         "version",
                                                         "status",
                                                         "domain",
                                                         "dataProduct",
                                                         "tenant",
                                                         "servers",
                                                         "owner",
                                                         "summary",
                                                         "skipped",
                                                         "carried",
                                                         "assumed",
                                                         "$schema",
                                                         "description",
                                                         "tags",
                                                         "support",
                                                         "price",
                                                         "team",
                                                         "stakeholders",
                                                         "roles",
                                                         "slaDefaultElement",
                                                         "authoritativeDefinitions",
                                                         "contractCreatedTs",
                                                         kDialectKey,
                                                         "context",
                                                         "quality",
                                                         "dataset"};
constexpr Names kModelledContractKeys = Names(kDescriptiveContractKeys).first(15);

// Returns whether the rest can be read as version 3.
bool ReadVersion(const Node& root, Context& context) {
  const Node& node = context.Require(root, "apiVersion");
  std::string version = context.Text(node);
  if (version.empty()) return true;
  if (version.starts_with('v')) version.erase(0, 1);
  version += '.';
  context.date_covers_timestamps = version.starts_with("3.0.");
  if (!version.starts_with("3.")) {
    context.Fail(node, codes::kUnsupported,
                 fmt::format("ODCS version \"{}\" is not supported", node.text()),
                 "use v3.0.2, v3.1.0 or v3.2.0");
    return false;
  }
  if (!version.starts_with("3.0.") && !version.starts_with("3.1.") &&
      !version.starts_with("3.2.")) {
    context.Warn(node, codes::kUnsupported,
                 fmt::format("the unknown ODCS version \"{}\" is read as v3.2", node.text()),
                 "use v3.0.2, v3.1.0 or v3.2.0");
  }
  return true;
}

bool IsColumn(const Node& entry) {
  static constexpr std::string_view kTables[] = {"table", "view"};
  return entry["type"].has_value() && !entry["properties"].has_value() &&
         !FindName(entry["type"].text(), kTables);
}

// In the legacy form, `schema` lists the columns of one table.
bool IsLegacy(const Node& root) {
  const auto entries = root["schema"].items();
  const auto is_table = [](const Node& entry) { return entry["properties"].has_value(); };
  return std::ranges::none_of(entries, is_table) &&
         (std::ranges::any_of(entries, IsColumn) ||
          (root["dataset"].is_scalar() && !entries.empty()));
}

Asset ReadLegacyAsset(const Node& root, Context& context) {
  const Node& name = Either(root["dataset"], Either(root["name"], root["id"]));
  const auto key = [](const char* text) { return Node::Scalar(Node::Kind::kString, text); };
  if (!name.has_value()) context.Require(root, "dataset");
  return ReadAsset(Node::Mapping({{key("name"), name.has_value() ? name : key("dataset")},
                                  {key("properties"), root["schema"]},
                                  {key("quality"), root["quality"]}},
                                 root["schema"].origin()),
                   context);
}

std::vector<Asset> ReadAssets(const Node& schema, Context& context) {
  std::vector<Asset> assets;
  std::unordered_set<std::string> names;
  for (const Node& node : context.Mappings(schema)) {
    if (IsColumn(node)) {
      context.Fail(node, codes::kInvalidValue, "the schema lists a column among its tables",
                   "move it under the \"properties\" of its table");
      break;
    }
    const Asset& asset = assets.emplace_back(ReadAsset(node, context));
    if (!asset.name.empty() && !names.insert(asset.name).second) {
      context.Fail(node["name"], codes::kDuplicateName,
                   fmt::format("two assets are named \"{}\"", asset.name), "rename or remove one");
    }
  }
  return assets;
}

void ReadSlaProperties(const Node& root, Contract& contract, Reader& reader) {
  static constexpr std::string_view kModelled[] = {"property", "value", "unit", "element"};
  using enum ServiceLevel::Kind;
  for (const Node& node : reader.Mappings(Stated(root, "slaProperties"))) {
    ServiceLevel level{.property = reader.Text(node["property"]),
                       .value = node["value"],
                       .unit = reader.Text(node["unit"]),
                       .element = reader.Text(node["element"]),
                       .carried = Carry(node, kModelled),
                       .origin = node.origin()};
    Interpret(level);
    if (level.kind == kLatency || level.kind == kRetention) {
      contract.rules.push_back(
          SkippedRule(node, "sla:" + level.property, "service levels are not checked"));
    }
    contract.service_levels.push_back(std::move(level));
  }
}

// The checks outside the assets, none of which can run.
void ReadContractRules(const Node& root, Contract& contract, Reader& reader) {
  for (const Node& node : reader.Mappings(root["skipped"])) {
    contract.rules.push_back(SkippedRule(node, "", reader.Text(node["skipReason"])));
    contract.rules.back().derived = false;
  }
  if (contract.standard == Standard::kLegacyOdcs) return;
  for (const Node& rule : reader.Mappings(root["quality"])) {
    contract.rules.push_back(SkippedRule(
        rule, "quality",
        std::string(AsksForCheck(rule) ? kRuleWithoutAsset : "the rule belongs to no asset")));
  }
}

void ReadContractInfo(const Node& root, Contract& contract, Reader& reader) {
  contract.id = reader.Text(Stated(root, "id"));
  contract.name = reader.Text(Stated(root, "name"));
  if (contract.title().empty() && !IsAssumed(root, "id")) contract.name = root["dataset"].text();
  contract.version = reader.Text(Stated(root, "version"));
  if (!root["version"].has_value()) contract.version = contract.api_version;
  contract.status = reader.Text(Stated(root, "status"));
  contract.domain = reader.Text(root["domain"]);
  contract.data_product = reader.Text(root["dataProduct"]);
  contract.tenant = reader.Text(root["tenant"]);
  const Node& description = Either(root["summary"], root["description"]);
  contract.description =
      description.is_mapping() ? DescriptionOf(description) : reader.Text(description);
  contract.owner = root["owner"].is_scalar() ? root["owner"].text() : OwnerOf(root);
  for (const Node& tag : root["tags"].items()) {
    if (tag.is_scalar()) contract.tags.push_back(tag.text());
  }
}

// Whether the model's members say all that the value of `key` does.
bool IsModelledInContract(const Node& root, const Contract& contract, std::string_view key) {
  const Node& value = root[key];
  if (key == "tags") return value.is_sequence() && value.items().size() == contract.tags.size();
  if (key == kLabelsSetting) return false;
  if (key == "quality") return contract.standard == Standard::kLegacyOdcs;
  if (key == "owner" || key == "summary") return value.is_scalar();
  if (key == "description") {
    return value.is_scalar() || (value.entries().size() == 1 && value["purpose"].is_scalar());
  }
  return std::ranges::contains(kEnforcedContractKeys, key) ||
         std::ranges::contains(kModelledContractKeys, key);
}

// LakeLogic's execution settings come last, since they override all else.
void ApplyOverrides(Contract& contract, const Glossary& glossary, Diagnostics& findings) {
  const auto is_block = [](const CustomProperty& property) {
    return property.name == "lakelogic" || property.name == "lakepact";
  };
  auto& properties = contract.custom_properties;
  const auto found = std::ranges::find_if(properties, is_block);
  if (found == properties.end()) return;
  if (const auto again = std::find_if(found + 1, properties.end(), is_block);
      again != properties.end()) {
    Reader(findings).Fail(again->value, codes::kDuplicateName,
                          "the contract has two blocks of execution settings",
                          "merge them into one custom property, lakelogic or lakepact");
  }
  CustomProperty block = std::move(*found);
  properties.erase(found);
  if (!lakelogic::ApplyBlock(block.value, glossary, contract, findings)) {
    properties.push_back(std::move(block));
  }
}

}  // namespace

Contract ReadContract(const Node& document, Diagnostics& findings) {
  const Node root = RestoreKeys(document);
  Context context(findings);
  Contract contract{.standard = IsLegacy(root) ? Standard::kLegacyOdcs : Standard::kOdcs,
                    .api_version = root["apiVersion"].text()};
  ReadContractInfo(root, contract, context);
  if (!ReadVersion(root, context)) return contract;
  context.glossary = Glossary(document, context);
  context.CheckKeys(root,
                    {.enforced = kEnforcedContractKeys, .descriptive = kDescriptiveContractKeys});
  contract.servers = ReadServers(root["servers"], context);
  context.system = SystemOf(contract.servers);
  if (contract.standard == Standard::kLegacyOdcs) {
    contract.assets.push_back(ReadLegacyAsset(root, context));
  } else {
    contract.assets = ReadAssets(root["schema"], context);
  }
  contract.custom_properties = ReadCustomProperties(root, context);
  contract.carried =
      Carry(root, [&](std::string_view key) { return IsModelledInContract(root, contract, key); });
  CheckDialect(root[kDialectKey], context);
  ReadSlaProperties(root, contract, context);
  ReadContractRules(root, contract, context);
  ApplyOverrides(contract, context.glossary, findings);
  return contract;
}

bool CarriesContractKey(std::string_view key) {
  return std::ranges::contains(
      Names(kDescriptiveContractKeys).subspan(kModelledContractKeys.size()), key);
}

}  // namespace lakepact::contract::odcs
