#include "front/contracts/schema_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <ranges>

#include "contract/assets.h"
#include "contract/export/export.h"
#include "contract/load.h"
#include "support/base/json.h"

namespace lakepact::app {
namespace {

using schema_export::Target;

const contract::Asset* SelectAsset(const contract::Contract& contract, std::string_view name,
                                   Diagnostics& findings) {
  if (!name.empty() || contract.assets.empty())
    return contract::ChooseAsset(contract, name, findings);
  const std::vector<const contract::Asset*> assets = ExportableAssets(contract);
  if (assets.size() > 1) {
    throw Error(
        codes::kInvalidArgument, fmt::format("the contract has {} assets", assets.size()),
        fmt::format("choose one with --asset: {}",
                    fmt::join(assets | std::views::transform(&contract::Asset::name), ", ")));
  }
  // The export says what is wrong with an asset that has no fields.
  return assets.empty() ? &contract.assets.front() : assets.front();
}

}  // namespace

std::vector<const contract::Asset*> ExportableAssets(const contract::Contract& contract) {
  std::vector<const contract::Asset*> assets;
  for (const contract::Asset& asset : contract.assets) {
    if (!asset.fields.empty()) assets.push_back(&asset);
  }
  return assets;
}

std::optional<std::string> ExportSchema(const Document& contract, std::string_view asset,
                                        const Target& target, Diagnostics& findings,
                                        FileSystem& fs) {
  const std::optional<contract::Contract> model = contract::Load(contract, findings, fs);
  if (!model || findings.has_errors()) return std::nullopt;
  const contract::Asset* const chosen = SelectAsset(*model, asset, findings);
  if (chosen == nullptr) return std::nullopt;
  return schema_export::Export(*model, *chosen, target, findings);
}

std::string SchemaFormatsText() {
  static constexpr std::string_view kRow = "{:14}{:9}{:22}{}\n";
  std::string text = fmt::format(kRow, "Format", "Profile", "Extension", "Baseline");
  for (const Target& target : schema_export::Targets()) {
    text += fmt::format(kRow, target.format->name, target.profile == nullptr ? "-" : target.name(),
                        target.extension, target.baseline);
  }
  return text;
}

std::string SchemaFormatsJson() {
  const auto entry = [](const auto& named, const Target& target) -> Json {
    return {{"name", named.name},
            {"title", named.title},
            {"extension", target.extension},
            {"baseline", target.baseline}};
  };
  Json formats = Json::array();
  for (const Target& target : schema_export::Targets()) {
    if (target.profile == nullptr) {
      formats.emplace_back(entry(*target.format, target))["profiles"] = Json::array();
    } else {
      formats.back()["profiles"].push_back(entry(*target.profile, target));
    }
  }
  return JsonText(Json{{"formats", std::move(formats)}}, 2) + "\n";
}

}  // namespace lakepact::app
