#include <algorithm>
#include <utility>

#include "contract/lakelogic/lakelogic.h"
#include "contract/lakelogic/parts.h"
#include "support/base/text.h"

namespace lakepact::contract::lakelogic {
namespace {

constexpr std::string_view kEnforcedKeys =
    "model info dataset primary_key natural_key source server links transformations quality "
    "quarantine materialization schema_policy service_levels lineage external_logic extraction "
    "soft_deletes lakepact.labels";
constexpr std::string_view kDescriptiveKeys =
    "version native tier layer target_layer metadata environments extensions upstream "
    "upstream_contracts upstream_sources downstream schedule compliance observatory ownership "
    "logic contract_file_name description status tags $schema";

std::string ReadTier(const Node& block, Context& context) {
  static constexpr std::string_view kSynonyms[] = {
      "bronze raw landing ingestion ingest", "silver stage staging cleansed transform",
      "gold curated refined presentation consumption",
      "reference ref seed lookup masterdata master_data"};
  const Node& node = Either(Any(block, "tier layer target_layer"), block["info"]["target_layer"]);
  std::string tier = AsciiLower(Trim(context.Text(node)));
  for (const std::string_view synonyms : kSynonyms) {
    const std::vector<std::string_view> words = Split(synonyms, ' ');
    if (FindName(tier, words)) return std::string(words.front());
  }
  return tier;
}

void ReadInfo(const Node& block, Contract& contract, Asset& asset, Context& context) {
  const Node& info = block["info"];
  context.Open(info, "table_name",
               "title version description owner contact target_layer status classification "
               "domain system data_product data_product_output");
  const auto take = [&](const Node& node, std::string& text) { text = context.TextOr(node, text); };
  take(Either(block["version"], info["version"]), contract.version);
  // Among several assets, the contract's name chooses the one that this block is for.
  if (contract.assets.size() == 1) take(info["title"], contract.name);
  take(Either(info["description"], block["description"]), contract.description);
  take(Either(info["status"], block["status"]), contract.status);
  take(info["owner"], contract.owner);
  take(info["domain"], contract.domain);
  take(info["data_product"], contract.data_product);
  const std::string table = context.Text(info["table_name"]);
  if (!table.empty() && table != asset.stored_name()) asset.physical_name = table;
}

void Apply(const Node& block, const Glossary& glossary, Contract& contract, Asset& asset,
           Context& context) {
  if (!context.Open(block, kEnforcedKeys, kDescriptiveKeys)) return;
  ReadInfo(block, contract, asset, context);
  Execution& execution = asset.execution;
  execution.native = context.Flag(block["native"]);
  execution.dataset = context.Text(block["dataset"]);
  execution.tier = ReadTier(block, context);
  context.IsMapping(block["metadata"]);
  NoteFeatures(block, "", "external_logic extraction", execution);
  if (context.IsMapping(block["lineage"]) && context.Flag(block["lineage"]["enabled"])) {
    execution.features.push_back({"lineage", block["lineage"].origin()});
  }
  ReadInputs(block, execution, context);
  ReadTransformations(block["transformations"], execution, context);
  const Node model = ReadModel(block["model"], glossary, asset, context);
  for (const Node& node : {block, block["info"]}) ReadAssetLabels(node, glossary, asset);
  ReadQuality(block["quality"], asset, context);
  ReadOutputs(block, asset, context);
  execution.declared = model.has_value() ? With(block, "model", model) : block;
}

Asset& AssetForBlock(Contract& contract) {
  for (const std::string& name : {contract.name, contract.id}) {
    auto found = std::ranges::find(contract.assets, name, &Asset::name);
    if (found == contract.assets.end()) {
      found = std::ranges::find(contract.assets, name, &Asset::stored_name);
    }
    if (found != contract.assets.end()) return *found;
  }
  return contract.assets.front();
}

}  // namespace

bool IsContract(const Node& root) {
  if (Any(root, "kind apiVersion dataContractSpecification openapi resources").has_value()) {
    return false;
  }
  return root["model"]["fields"].has_value() ||
         (root["version"].has_value() &&
          Any(root, "info model dataset quality materialization").has_value());
}

Contract ReadContract(const Node& root, Diagnostics& findings) {
  Context context(findings);
  context.Require(root, "version");
  if (const Node& model = context.Require(root, "model"); model.is_mapping()) {
    context.Require(model, "fields");
  }
  const Node& info = root["info"];
  std::string name = Either(info["table_name"], Either(root["dataset"], info["title"])).text();
  if (name.empty()) name = "source";
  Contract contract{.standard = Standard::kLakeLogic, .id = name, .name = name};
  contract.assets.push_back({.name = std::move(name), .origin = root["model"].origin()});
  Asset& asset = contract.assets.front();
  Apply(With(root, "native", Node::Scalar(Node::Kind::kBool, "true")), Glossary(root, context),
        contract, asset, context);
  asset.description = contract.description;
  return contract;
}

bool ApplyBlock(const Node& block, const Glossary& glossary, Contract& contract,
                Diagnostics& findings) {
  Context context(findings);
  if (contract.assets.empty()) {
    context.Open(block, kEnforcedKeys, kDescriptiveKeys);
    return false;
  }
  Apply(block, glossary, contract, AssetForBlock(contract), context);
  return true;
}

Node Block(const Contract& contract) {
  for (const Asset& asset : contract.assets) {
    if (asset.execution.declared.has_value()) return asset.execution.declared;
  }
  return {};
}

}  // namespace lakepact::contract::lakelogic
