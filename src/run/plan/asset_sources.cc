#include "run/plan/asset_sources.h"

#include <algorithm>
#include <set>

#include "contract/odcs/odcs.h"

namespace lakepact::app {
namespace {

using contract::Asset;
using Visit = std::function<void(const contract::Relationship::Reference&)>;

constexpr std::string_view kAssetNames[] = {"${model}", "${object}", "${table}",
                                            "{model}",  "{object}",  "{table}"};

// The `ASSET` of `ASSET=PATH`; empty if there is none.
std::string Label(const std::string& source) {
  const size_t equals = source.find('=');
  return equals == std::string::npos ? "" : source.substr(0, equals);
}

template <typename Owner>
void VisitTargets(const Owner& owner, const std::vector<contract::Field>& fields,
                  const Visit& visit) {
  for (const contract::Relationship& each : owner.relationships)
    std::ranges::for_each(each.to, visit);
  for (const contract::Field& field : fields) VisitTargets(field, field.type.children, visit);
}

}  // namespace

std::string FillAssetName(std::string_view text, const Asset& asset) {
  std::string filled;
  while (!text.empty()) {
    const auto* const word =
        std::ranges::find_if(kAssetNames, [&](auto each) { return text.starts_with(each); });
    const bool found = word != std::end(kAssetNames);
    filled += found ? asset.stored_name() : text.substr(0, 1);
    text.remove_prefix(found ? word->size() : 1);
  }
  return filled;
}

bool HoldsAssetName(std::string_view text) {
  return std::ranges::any_of(kAssetNames, [&](auto each) { return text.contains(each); });
}

std::vector<std::string> SourcesFor(const Asset& asset, const CheckRequest& request) {
  std::vector<std::string> named;
  std::vector<std::string> patterned;
  for (const std::string& source : request.sources) {
    const std::string label = Label(source);
    if (!label.empty() &&
        (label == asset.name || label == asset.stored_name() || label == asset.id)) {
      named.push_back(source.substr(label.size() + 1));
    } else if (HoldsAssetName(source)) {
      patterned.push_back(FillAssetName(source, asset));
    }
  }
  return named.empty() ? patterned : named;
}

std::vector<std::string> PlainSources(const contract::Contract& contract,
                                      const CheckRequest& request) {
  std::set<std::string> labels;
  for (const Asset& asset : contract.assets) {
    labels.insert({asset.name, asset.stored_name(), asset.id});
    ForEachTarget(asset, [&](const auto& target) { labels.insert(target.asset); });
  }
  labels.erase("");
  std::vector<std::string> sources = request.sources;
  std::erase_if(sources, [&](const std::string& source) {
    return labels.contains(Label(source)) || HoldsAssetName(source);
  });
  return sources;
}

CheckRequest OwnRequest(const contract::Contract& contract, const Asset& asset,
                        CheckRequest request) {
  std::vector<std::string> sources = PlainSources(contract, request);
  // A pattern is for the assets that have nothing else.
  if (!sources.empty()) std::erase_if(request.sources, HoldsAssetName);
  sources.append_range(SourcesFor(asset, request));
  request.sources = std::move(sources);
  return request;
}

bool DeclaresData(const contract::Contract& contract, const Asset& asset,
                  const CheckRequest& request) {
  if (!asset.text_format.paths.empty() || asset.text_format.data.node.has_value() ||
      (asset.execution.source && !asset.execution.source->place.empty())) {
    return true;
  }
  // Whoever passes files does not expect the contract's servers to be contacted.
  if (request.server.empty() && (!request.sources.empty() || request.stream != nullptr))
    return false;
  const auto named = std::ranges::find(contract.servers, request.server, &contract::Server::name);
  const contract::Server* const server = request.server.empty() || named == contract.servers.end()
                                             ? contract::odcs::DefaultServer(contract)
                                             : &*named;
  return server != nullptr && (contract.assets.size() == 1 || HoldsAssetName(server->path) ||
                               server->kind != contract::Server::Kind::kLanding);
}

std::vector<const Asset*> AssetsToCheck(const contract::Contract& contract,
                                        const CheckRequest& request) {
  std::vector<const Asset*> assets;
  if (!request.asset.empty() || !request.sources.empty() || request.stream != nullptr ||
      !request.stored_table.empty() || contract.assets.size() < 2) {
    return assets;
  }
  for (const Asset& asset : contract.assets) {
    if (!asset.fields.empty() && DeclaresData(contract, asset, request)) assets.push_back(&asset);
  }
  return assets;
}

void ForEachTarget(const Asset& asset, const Visit& visit) {
  VisitTargets(asset, asset.fields, visit);
}

}  // namespace lakepact::app
