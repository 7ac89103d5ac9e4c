#include "contract/assets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "support/base/text.h"

namespace lakepact::contract {
namespace {

const Asset* Lookup(const Contract& contract, std::string_view name) {
  auto found = std::ranges::find(contract.assets, name, &Asset::name);
  if (found == contract.assets.end()) {
    found = std::ranges::find(contract.assets, name, &Asset::stored_name);
  }
  return found == contract.assets.end() ? nullptr : &*found;
}

std::vector<std::string_view> NamesBesides(const Contract& contract, const Asset* chosen) {
  std::vector<std::string_view> names;
  for (const Asset& asset : contract.assets) {
    if (&asset != chosen) names.push_back(asset.name);
  }
  return names;
}

}  // namespace

const Asset& FindAsset(const Contract& contract, std::string_view name) {
  if (const Asset* const asset = Lookup(contract, name)) return *asset;
  throw Error(codes::kInvalidArgument, fmt::format("the contract has no asset \"{}\"", name),
              SuggestOneOf(name, NamesBesides(contract, nullptr)));
}

const Asset* ChooseAsset(const Contract& contract, std::string_view name, Diagnostics& findings) {
  if (contract.assets.empty()) {
    findings.Add({.code = codes::kNotFound,
                  .message = "the contract describes no table",
                  .path = "schema",
                  .span = Span{},
                  .hint = "add one under \"schema\", with a name and properties"});
    return nullptr;
  }
  if (!name.empty()) return &FindAsset(contract, name);
  const Asset* chosen = Lookup(contract, contract.name);
  if (chosen == nullptr) chosen = Lookup(contract, contract.id);
  if (chosen == nullptr) chosen = &contract.assets.front();
  if (contract.assets.size() > 1) {
    findings.Add({.code = codes::kAssetsSkipped,
                  .severity = Severity::kWarning,
                  .message = fmt::format("using the asset \"{}\" and skipping {}", chosen->name,
                                         fmt::join(NamesBesides(contract, chosen), ", ")),
                  .hint = "choose one with --asset"});
  }
  return chosen;
}

}  // namespace lakepact::contract
