#include "run/plan/variables.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "contract/assets.h"
#include "contract/relative_path.h"
#include "contract/variables.h"
#include "run/plan/asset_sources.h"

namespace lakepact::app {
namespace {

using Unset = contract::Variables::Unset;

bool InAnotherAsset(const Unset& variable, const contract::Contract& contract,
                    const CheckRequest& request) {
  if (request.all_assets) return false;
  Diagnostics said_later;
  const contract::Asset* const chosen = contract::ChooseAsset(contract, request.asset, said_later);
  return std::ranges::any_of(contract.assets, [&](const contract::Asset& asset) {
    return &asset != chosen && variable.origin.path.starts_with(asset.origin.path + ".");
  });
}

// A relationship may lead into another contract, which gets the same values.
void NoteUseInOtherFiles(FileSystem& fs, const Document& document,
                         const contract::Contract& contract, contract::Variables& variables) {
  std::set<std::string> files;
  for (const contract::Asset& asset : contract.assets) {
    ForEachTarget(asset, [&](const auto& target) { files.insert(target.file); });
  }
  files.erase("");
  for (const std::string& file : files) {
    Diagnostics said_by_the_rule;
    try {
      contract::Load(contract::ReadDocument(fs, contract::ResolveBeside(document.name, file)),
                     variables, said_by_the_rule, fs);
    } catch (const Error& error) {
      said_by_the_rule.Add(error.diagnostic());
    }
  }
}

}  // namespace

std::optional<contract::Contract> LoadContract(FileSystem& fs, const Document& document,
                                               const CheckRequest& request, Diagnostics& findings) {
  contract::Variables variables(request.variables);
  Diagnostics found;
  std::optional<contract::Contract> contract = contract::Load(document, variables, found, fs);
  std::vector<std::string> reported;
  for (const Unset& variable : variables.unset()) {
    const bool is_unreadable = std::ranges::any_of(found.all(), [&](const Diagnostic& finding) {
      return finding.severity == Severity::kError && finding.path == variable.origin.path;
    });
    const bool can_wait = variable.in_place || (contract && !found.has_errors() &&
                                                InAnotherAsset(variable, *contract, request));
    if (can_wait && !is_unreadable) continue;
    findings.Add(contract::UnsetVariable(variable.name, variable.origin));
    reported.push_back(variable.origin.path);
  }
  for (const Diagnostic& finding : found.all()) {
    if (!std::ranges::contains(reported, finding.path)) findings.Add(finding);
  }
  if (!contract) return contract;
  if (!variables.Unused().empty()) NoteUseInOtherFiles(fs, document, *contract, variables);
  for (const std::string& name : variables.Unused()) {
    const std::string hint = variables.Suggest(name);
    findings.Add({.code = codes::kInvalidArgument,
                  .message = fmt::format("the contract has no variable {}", name),
                  .hint = hint.empty() ? "check the spelling after --var, or leave it out" : hint});
  }
  return contract;
}

bool RequireResolved(std::string_view text, const Origin& origin, Diagnostics& findings) {
  const std::optional<std::string> name = contract::FindVariable(text);
  if (name) findings.Add(contract::UnsetVariable(*name, origin));
  return !name;
}

}  // namespace lakepact::app
