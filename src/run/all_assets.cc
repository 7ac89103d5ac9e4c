#include "run/all_assets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "contract/assets.h"
#include "contract/resolver.h"
#include "lake/write/trial_file_system.h"
#include "run/notify/watched_run.h"
#include "run/pass/cost.h"
#include "run/plan/asset_sources.h"
#include "run/plan/skipped_rules.h"
#include "run/plan/variables.h"
#include "support/base/ids.h"
#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Asset;
using contract::Contract;
using Assets = std::vector<const Asset*>;

Assets TargetsOf(const Contract& contract, const Asset& asset) {
  Assets targets;
  contract::Resolver resolver(contract);
  ForEachTarget(asset, [&](const auto& reference) {
    const Asset* const target = resolver.Resolve(reference, asset).asset;
    if (target != nullptr && target != &asset) targets.push_back(target);
  });
  return targets;
}

void AddAfterTargets(const Contract& contract, const Asset& asset, std::set<const Asset*>& seen,
                     Assets& order) {
  if (!seen.insert(&asset).second || asset.fields.empty()) return;
  for (const Asset* target : TargetsOf(contract, asset)) {
    AddAfterTargets(contract, *target, seen, order);
  }
  order.push_back(&asset);
}

Assets InOrder(const Contract& contract, Diagnostics& findings) {
  Assets order;
  std::set<const Asset*> seen;
  for (const Asset& asset : contract.assets) {
    AddAfterTargets(contract, asset, seen, order);
    if (!asset.fields.empty()) continue;
    findings.Add(At(asset.origin, {.code = codes::kAssetsSkipped,
                                   .severity = Severity::kWarning,
                                   .message = fmt::format(
                                       "skipping \"{}\", which declares no columns", asset.name),
                                   .hint = "list them under its properties"}));
  }
  return order;
}

// `orders`, `orders.csv` and `orders.jsonl.gz` are all named like the asset orders.
const Asset* NamedLike(const Assets& assets, std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  for (std::string_view name = io::BaseName(path);; name = name.substr(0, name.rfind('.'))) {
    for (const Asset* asset : assets) {
      if (EqualsIgnoreAsciiCase(name, asset->name) ||
          EqualsIgnoreAsciiCase(name, asset->stored_name())) {
        return asset;
      }
    }
    if (!name.contains('.')) return nullptr;
  }
}

// The request's sources, each with the name of its asset.
std::vector<std::string> ShareOut(FileSystem& fs, const Contract& contract, const Assets& assets,
                                  const CheckRequest& request) {
  const std::vector<std::string> plain = PlainSources(contract, request);
  std::vector<std::string> sources = request.sources;
  std::erase_if(sources, [&](const auto& source) { return std::ranges::contains(plain, source); });
  const auto add = [&](const std::string& path) {
    const Asset* const asset = NamedLike(assets, path);
    if (asset != nullptr && SourcesFor(*asset, request).empty()) {
      sources.push_back(fmt::format("{}={}", asset->name, path));
    }
    return asset != nullptr;
  };
  for (const std::string& source : plain) {
    bool found = false;
    if (const auto info = fs.Stat(source); info && info->is_directory) {
      for (const std::string& name : fs.ListNames(source)) {
        // A contract may lie beside its data.
        const bool is_contract = name.ends_with(".yaml") || name.ends_with(".yml") ||
                                 name.ends_with(".odcs.json") || name.ends_with(".schema.json");
        found = (!is_contract && add(io::Join(source, name))) || found;
      }
    }
    if (found || add(source)) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("nothing says which asset the source {} is for", source),
                "write --source ASSET=PATH, or name the files like the assets");
  }
  return sources;
}

void RequireData(const Contract& contract, const Assets& assets, const CheckRequest& request) {
  for (const Asset* asset : assets) {
    const std::vector<std::string> sources = SourcesFor(*asset, request);
    if (std::ranges::contains(sources, "-")) {
      throw Error(codes::kInvalidArgument, "--all-assets cannot read standard input",
                  "save it to a file, or run that asset alone with --asset");
    }
    if (!sources.empty() || DeclaresData(contract, *asset, request)) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("there is no data for the asset \"{}\"", asset->name),
                fmt::format("pass --source {}=PATH, or put {{model}} in the path of a source or of "
                            "the server",
                            asset->name));
  }
}

// Each asset reads the contract anew, and finds the same things to say about it.
void Merge(const Diagnostics& found, const Asset& asset, Diagnostics& findings) {
  for (Diagnostic finding : found.all()) {
    const auto is_same = [&](const Diagnostic& known) {
      return known.message == finding.message && known.path == finding.path;
    };
    if (std::ranges::any_of(findings.all(), is_same)) continue;
    if (finding.path.empty()) finding.message = fmt::format("{}: {}", asset.name, finding.message);
    findings.Add(std::move(finding));
  }
}

// `path` may go on into the column, as in `card.number` or `stops[]`.
bool HasColumn(const Asset& asset, std::string_view path) {
  return std::ranges::any_of(asset.fields, [&](const contract::Field& field) {
    const std::string& name = field.stored_name();
    return path == name || path.starts_with(name + ".") || path.starts_with(name + "[");
  });
}

class Series {
 public:
  Series(FileSystem& fs, const Document& document, const Contract& contract, RunRequest request,
         bool commit)
      : fs_(fs),
        document_(document),
        contract_(contract),
        request_(std::move(request)),
        commit_(commit) {}

  void Take(const Asset& asset, Diagnostics& findings) {
    pipeline::Report report{.contract = contract::IdOf(contract_),
                            .contract_version = contract_.version,
                            .asset = asset.name,
                            .started_ms = NowMillis()};
    if (commit_ && request_.dry_run) report.forecast.emplace();
    Diagnostics found;
    try {
      if (HasItsTargets(asset, found)) report = Execute(asset, found);
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) ThrowCancelled(error);
      found.Add(error.diagnostic());
      report.failure = error.diagnostic();
      StopClock(report);
      result_.has_failure = true;
    }
    Merge(found, asset, findings);
    if (commit_ && report.passed) request_.check.loaded.push_back(asset.name);
    if (commit_ && !report.passed) not_loaded_.insert(&asset);
    result_.reports.push_back(std::move(report));
  }

  AssetReports Finish() && { return std::move(result_); }

 private:
  bool HasItsTargets(const Asset& asset, Diagnostics& findings) const {
    for (const Asset* target : TargetsOf(contract_, asset)) {
      if (!not_loaded_.contains(target)) continue;
      findings.Add({.code = codes::kAssetsSkipped,
                    .message = fmt::format(
                        "not run, since it refers to \"{}\", which was not loaded", target->name),
                    .hint = "mend that asset first"});
      return false;
    }
    return true;
  }

  pipeline::Report Execute(const Asset& asset, Diagnostics& findings) const {
    RunRequest request = request_;
    request.check.asset = asset.name;
    request.table = FillAssetName(request.table, asset);
    for (const auto& [path, strategy] : request_.check.masks) {
      if (HasColumn(asset, path)) continue;
      request.check.masks.erase(path);
      request.check.masked_elsewhere.push_back(path);
      request.check.masked_elsewhere.push_back(path.substr(0, path.find_first_of(".[")));
    }
    return commit_ ? Run(fs_, document_, request, findings)
                   : Check(fs_, document_, request.check, findings);
  }

  [[noreturn]] void ThrowCancelled(const Error& error) const {
    if (request_.dry_run || request_.check.loaded.empty()) throw Error(error.diagnostic());
    throw Error(codes::kCancelled, fmt::format("interrupted after committing {}",
                                               fmt::join(request_.check.loaded, ", ")));
  }

  FileSystem& fs_;
  const Document& document_;
  const Contract& contract_;
  RunRequest request_;
  bool commit_;
  std::set<const Asset*> not_loaded_;
  AssetReports result_;
};

void CheckFlags(const RunRequest& request, const Assets& assets) {
  if (!request.check.asset.empty()) {
    throw Error(codes::kInvalidArgument, "--asset and --all-assets exclude each other",
                "leave one of them out");
  }
  const std::string& table = request.table.empty() ? request.check.stored_table : request.table;
  if (assets.size() > 1 && !table.empty() && !HoldsAssetName(table)) {
    throw Error(codes::kInvalidArgument, "--table names one table for several assets",
                "write it like --table 'sales.{model}'");
  }
  for (const auto& [column, strategy] : request.check.masks) {
    const auto has_it = [&](const Asset* asset) { return HasColumn(*asset, column); };
    if (std::ranges::any_of(assets, has_it)) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("--mask names \"{}\", which is a column of no asset", column),
                "check its spelling");
  }
}

AssetReports TakeAllAssets(FileSystem& fs, const Document& document, const RunRequest& request,
                           bool commit, Diagnostics& findings) {
  const std::optional<Contract> contract = LoadContract(fs, document, request.check, findings);
  if (!contract || findings.has_errors()) {
    pipeline::Report report{.started_ms = NowMillis()};
    if (request.dry_run) report.forecast.emplace();
    return {.reports = {report}};
  }
  const Assets assets = InOrder(*contract, findings);
  if (assets.empty()) {
    throw Error(codes::kNotFound, "the contract describes no table with columns",
                "add one under \"schema\", with a name and properties");
  }
  CheckFlags(request, assets);
  RequireSkippedRules(*contract, assets, request.check);
  RunRequest shared = request;
  if (contract->assets.size() > 1) {
    shared.check.sources = ShareOut(fs, *contract, assets, request.check);
    if (!request.replay && request.check.stored_table.empty())
      RequireData(*contract, assets, shared.check);
  }
  table::TrialFileSystem trial(fs, /*pretends=*/true);
  Series series(request.dry_run ? trial : fs, document, *contract, std::move(shared), commit);
  for (const Asset* asset : assets) series.Take(*asset, findings);
  return std::move(series).Finish();
}

}  // namespace

AssetReports ForAllAssets(FileSystem& fs, const Document& document, const RunRequest& request,
                          bool commit, Diagnostics& findings) {
  if (!commit || request.dry_run) return TakeAllAssets(fs, document, request, commit, findings);
  // One for all, so that a receiver that hangs is waited for once.
  std::optional<notify::Notifier> own;
  RunRequest shared = request;
  if (shared.notifier == nullptr) shared.notifier = &own.emplace();
  pipeline::Report whole{.started_ms = NowMillis()};
  // Each asset's run tells of itself, but none has if the series could not begin.
  const auto finish = [&](bool has_begun) {
    if (!has_begun) notify::WatchedRun(document, shared, whole).End(findings);
    if (own) own->Finish(findings);
  };
  try {
    AssetReports result = TakeAllAssets(fs, document, shared, commit, findings);
    finish(/*has_begun=*/!result.reports.front().asset.empty());
    return result;
  } catch (const Error& error) {
    whole.failure = error.diagnostic();
    finish(/*has_begun=*/error.code() == codes::kCancelled);
    throw;
  }
}

AssetReports CheckAssets(FileSystem& fs, const Document& document, const CheckRequest& request,
                         Diagnostics& findings) {
  RunRequest each{.check = request};
  each.check.all_assets = true;
  Diagnostics found;
  std::optional<Contract> contract;
  if (request.asset.empty() && request.sources.empty() && request.stream == nullptr) {
    contract = LoadContract(fs, document, each.check, found);
  }
  const Assets named = contract ? AssetsToCheck(*contract, request) : Assets();
  if (named.empty()) return {.reports = {Check(fs, document, request, findings)}};
  for (const Diagnostic& finding : found.all()) findings.Add(finding);
  if (findings.has_errors()) return {.reports = {{.started_ms = NowMillis()}}};

  Assets assets = InOrder(*contract, findings);
  std::erase_if(assets, [&](const Asset* asset) {
    if (std::ranges::contains(named, asset)) return false;
    findings.Add(At(asset->origin,
                    {.code = codes::kAssetsSkipped,
                     .severity = Severity::kWarning,
                     .message = fmt::format(
                         "skipping \"{}\", whose data the contract does not name", asset->name),
                     .hint = "check it with --asset and --source"}));
    return true;
  });
  CheckFlags(each, assets);
  RequireSkippedRules(*contract, assets, each.check);
  Series series(fs, document, *contract, std::move(each), /*commit=*/false);
  for (const Asset* asset : assets) series.Take(*asset, findings);
  return std::move(series).Finish();
}

}  // namespace lakepact::app
