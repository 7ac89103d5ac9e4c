#pragma once

// Which of a request's sources belong to which asset.

#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "run/plan/request.h"

namespace lakepact::app {

/// `text` with the asset's physical name in place of `{model}`, `{object}` and `{table}`.
std::string FillAssetName(std::string_view text, const contract::Asset& asset);
bool HoldsAssetName(std::string_view text);

/// The sources that say they are the asset's: `ASSET=PATH`, and those that hold `{model}`.
std::vector<std::string> SourcesFor(const contract::Asset& asset, const CheckRequest& request);

/// The sources that say of no asset whose they are.
std::vector<std::string> PlainSources(const contract::Contract& contract,
                                      const CheckRequest& request);

/// `request` with only the sources that are to be read as the asset's rows.
CheckRequest OwnRequest(const contract::Contract& contract, const contract::Asset& asset,
                        CheckRequest request);

/// The asset names its own data, or the server that the request reads has a place for each asset.
bool DeclaresData(const contract::Contract& contract, const contract::Asset& asset,
                  const CheckRequest& request);

/// For a `check` that names neither an asset nor a source: the assets that declare columns and
/// data. Empty if that check is of one asset.
std::vector<const contract::Asset*> AssetsToCheck(const contract::Contract& contract,
                                                  const CheckRequest& request);

/// Calls `visit` for each reference to a target, at any depth of the asset.
void ForEachTarget(const contract::Asset& asset,
                   const std::function<void(const contract::Relationship::Reference&)>& visit);

}  // namespace lakepact::app
