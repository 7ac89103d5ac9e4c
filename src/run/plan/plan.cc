#include "run/plan/plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "contract/assets.h"
#include "run/plan/asset_sources.h"
#include "run/plan/destinations.h"
#include "run/plan/refusal.h"
#include "run/plan/remembered.h"
#include "run/plan/stored_plan.h"
#include "run/plan/strategy.h"
#include "run/plan/table_owner.h"
#include "run/plan/text_options.h"
#include "run/plan/unsupported.h"
#include "run/plan/variables.h"
#include "sinks/all/connectors.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

// A caller that takes one report must not pass off one asset as all of them.
void RequireOneAsset(const contract::Contract& contract, const CheckRequest& request) {
  if (AssetsToCheck(contract, request).empty()) return;
  throw Error(codes::kInvalidArgument,
              "the contract names the data of several assets, and this check takes one at a time",
              "name the asset");
}

LoadMode ChooseLoadMode(const contract::Asset& asset, const RunRequest& run) {
  if (!IsAmong(run.load_mode, " full incremental")) {
    throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not a load mode", run.load_mode),
                "the modes are full and incremental");
  }
  if (run.replay) return LoadMode::kReplay;
  const auto& source = asset.execution.source;
  const bool is_incremental = run.load_mode.empty()
                                  ? source && source->load_mode == contract::LoadMode::kIncremental
                                  : run.load_mode == "incremental";
  return is_incremental ? LoadMode::kIncremental : LoadMode::kFull;
}

// Only a table's commits record what was loaded.
void RequireTables(const Plan& plan) {
  if (plan.request.following != nullptr && !plan.target.is_table()) {
    throw Error(codes::kInvalidArgument,
                "--follow needs a table, which remembers what it has taken",
                fmt::format("pass --target-format {}", sink::DefaultConnector().name));
  }
  if (plan.mode != LoadMode::kFull && !plan.target.is_table()) {
    throw Error(
        codes::kUnsupported, "an incremental load or a replay into files is not supported",
        fmt::format("pass --target-format {}, or --load-mode full", sink::DefaultConnector().name));
  }
  if (plan.mode == LoadMode::kReplay &&
      (!plan.quarantine.is_table() || plan.asset.execution.quarantine.overwrite)) {
    throw Error(codes::kUnsupported,
                "a replay is not supported unless the quarantine is a table that runs append to",
                "run the source again");
  }
}

// False if there is an error.
bool PlanAsset(FileSystem& fs, Plan& plan, pipeline::Report& report, Diagnostics& findings) {
  const CheckRequest& check = plan.given.check;
  std::optional<contract::Contract> read = LoadContract(fs, plan.document, check, findings);
  if (!read || findings.has_errors()) return false;
  const contract::Contract& contract = plan.contract = *std::move(read);
  report.contract = contract::IdOf(contract);
  report.contract_version = contract.version;
  if (!plan.writes) RequireOneAsset(contract, check);
  const std::string name =
      check.asset.empty() ? AssetOfTable(contract, check.stored_table) : check.asset;
  const contract::Asset* const chosen = contract::ChooseAsset(contract, name, findings);
  if (chosen == nullptr) return false;
  report.asset = chosen->name;
  plan.asset_index = chosen - contract.assets.data();
  plan.asset = *chosen;
  plan.request.check = OwnRequest(contract, *chosen, check);
  SettleEmptyRows(contract, plan.asset);
  return true;
}

void PlanTarget(FileSystem& fs, Plan& plan, Diagnostics& findings) {
  plan.target = ChooseTarget(fs, plan.request, plan.asset, plan.document.name);
  plan.quarantine = ChooseQuarantine(fs, plan.request, plan.asset, plan.document.name);
  RequireTables(plan);
  if (plan.target.is_table()) {
    std::ranges::for_each(std::views::keys(plan.request.options),
                          plan.target.connector->check_option);
  }
  plan.stored = sink::Inspect(fs, plan.target);
  KeepStoredTypes(plan.asset, *plan.stored, findings);
}

// Failed rows get the masks that the asset's own table remembers, as its quarantine does.
void RecallUsualTarget(FileSystem& fs, Plan& plan) {
  Diagnostics refusals;
  RefuseDestinations(plan.asset, plan.request, refusals);
  try {
    // A target that cannot be written is run into a table, by --target-format.
    plan.stored = sink::Inspect(
        fs, refusals.has_errors() ? sink::TableAt(ChooseLocation(fs, plan.request, plan.asset))
                                  : ChooseTarget(fs, plan.request, plan.asset, plan.document.name));
  } catch (const Error& error) {
    // An asset may have a name that no table can.
    if (error.code() != codes::kInvalidArgument) throw;
  }
}

// A replay needs no source, since the quarantine says where its rows came from.
void PlanSource(Plan& plan, Diagnostics& findings) {
  const CheckRequest& check = plan.request.check;
  RefuseSourceSettings(plan.asset, check, findings);
  const bool names_data =
      !check.sources.empty() || !check.server.empty() || check.stream != nullptr;
  if (plan.mode == LoadMode::kReplay && !names_data) {
    plan.choice = {
        .format = check.source_format, .text = check.text, .memory_limit = check.memory_limit};
  } else if (auto choice =
                 ChooseInput(plan.contract, plan.asset, plan.document.name, check, findings)) {
    plan.choice = *std::move(choice);
  }
  if (!findings.has_errors())
    plan.described = Described(plan.asset, plan.choice, plan.reader_findings);
}

}  // namespace

std::optional<Plan> MakePlan(FileSystem& fs, const Document& document, const RunRequest& request,
                             bool writes, pipeline::Report& report, Diagnostics& findings) {
  Plan plan{.document = document, .given = request, .request = request, .writes = writes};
  if (!PlanAsset(fs, plan, report, findings)) return std::nullopt;
  if (!writes && !request.check.stored_table.empty()) {
    PlanStoredCheck(fs, plan, findings);
    report.checked_table = plan.target.Name();
    return findings.has_errors() ? std::nullopt : std::optional(std::move(plan));
  }
  RefuseRowSettings(plan.asset, findings);
  if (!writes && request.check.keeps_failed_rows) RecallUsualTarget(fs, plan);
  if (writes) {
    RefuseOutputSettings(plan.asset, request, findings);
    plan.mode = ChooseLoadMode(plan.asset, request);
  }
  if (writes && !findings.has_errors()) PlanTarget(fs, plan, findings);
  SettleMasks(plan.asset, request.check.masks, plan.stored.get());
  if (!writes && request.check.keeps_failed_rows) RecallMasksOfOwnedTables(fs, plan);
  if (!findings.has_errors()) PlanStrategy(plan);
  // Even after an error, so that one attempt shows what is wrong with the source's settings too.
  PlanSource(plan, findings);
  if (findings.has_errors()) return std::nullopt;
  return plan;
}

}  // namespace lakepact::app
