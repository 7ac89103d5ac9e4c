#include "contract/diff/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "contract/diff/parts.h"
#include "contract/storage_type.h"

namespace lakepact::contract::diff {
namespace {

using Columns = std::vector<std::string>;

std::string Joined(const Columns& names) { return fmt::to_string(fmt::join(names, ", ")); }

Columns Renamed(Columns names, const Renames& renames) {
  for (std::string& name : names) {
    if (const auto found = renames.find(name); found != renames.end()) name = found->second;
  }
  return names;
}

// Whether rows that are unique in `key` are also unique in `other`. An empty key promises nothing.
bool Implies(const Columns& key, const Columns& other) {
  return other.empty() || (!key.empty() && std::ranges::all_of(key, [&](const std::string& name) {
           return std::ranges::contains(other, name);
         }));
}

// How a new table would be partitioned, with the columns called `names`.
std::string PartitionsOf(const Asset& asset, Columns names) {
  for (size_t i = 0; i < names.size(); ++i) {
    const auto period = asset.partition_periods.find(asset.partition_by[i]);
    if (period == asset.partition_periods.end()) continue;
    const auto field = std::ranges::find(asset.fields, period->first, &Field::stored_name);
    const TypeKind kind = field == asset.fields.end() ? TypeKind::kString : field->type.kind;
    const bool is_default =
        period->second == table::Period::kDay ||
        (period->second == table::Period::kValue && kind != TypeKind::kTimestamp);
    if (!is_default) names[i] = table::PartitionTerm{names[i], period->second}.Text();
  }
  return Joined(names);
}

void CompareKeys(Pair<Asset> assets, const Renames& renames, const Recorder& record) {
  const Columns before = Renamed(assets.before.primary_key, renames);
  const Columns& after = assets.after.primary_key;
  record.Value("primary-key-changed", "primary key", Joined(before), Joined(after),
               {.readers = !Implies(after, before), .writers = !Implies(before, after)},
               TableEffect::kCannotFollow);
  record.Value("partitions-changed", "partition columns",
               PartitionsOf(assets.before, Renamed(assets.before.partition_by, renames)),
               PartitionsOf(assets.after, assets.after.partition_by), kHarmless,
               TableEffect::kCannotFollow);
}

// LakeLogic's blocks, less those whose meaning is compared through the model.
std::vector<CustomProperty> Settings(const Execution& execution) {
  static constexpr std::string_view kCompared[] = {"model",       "quality", "service_levels",
                                                   "primary_key", "version", "info"};
  std::vector<CustomProperty> settings;
  for (const auto& [key, value] : execution.declared.entries()) {
    if (!std::ranges::contains(kCompared, key.text())) settings.push_back({key.text(), value});
  }
  return settings;
}

// How the text is read, wherever it is.
TextFormat Reading(TextFormat format) {
  format.paths.clear();
  format.data = {};
  return format;
}

void CompareLoading(Pair<Asset> assets, const Recorder& record) {
  const Pair<Execution> executions = assets.Of(&Asset::execution);
  if (executions.before.native || executions.after.native) {
    CompareServiceLevels(executions.Of(&Execution::service_levels), record);
  }
  if (!record.session.same_standard) return;
  if (executions.after.native)
    CompareProperties({Settings(executions.before), Settings(executions.after)}, record);
  const auto [before, after] = assets.Of(&Asset::text_format);
  record.Value("metadata-changed", "path", Joined(before.paths), Joined(after.paths));
  if (Reading(before) != Reading(after)) {
    record.Add("format-changed", "the way that input files are read changed", kTighter);
  }
}

void CompareAssets(Pair<Asset> assets, const Recorder& record) {
  const auto& [before, after] = assets;
  if (before.stored_name() == after.stored_name()) {
    record.Value("asset-renamed", "logical name", before.name, after.name);
  } else {
    record.Value("asset-renamed", "name", before.stored_name(), after.stored_name(), kLooser);
  }
  const Renames renames = CompareColumns(assets, record);
  CompareKeys(assets, renames, record);
  std::vector<Rule> rules = before.rules;
  for (Rule& rule : rules) rule.columns = Renamed(rule.columns, renames);
  CompareRules({rules, after.rules}, {Field{}, Field{}}, record);
  CompareRelationships(assets.Of(&Asset::relationships), assets, record);
  CompareLoading(assets, record);
  CompareMetadata(assets, record);
}

void CompareServers(Pair<std::vector<Server>> servers, const Recorder& record) {
  const auto spell = [](const Server* server) {
    return server == nullptr ? ""
                             : fmt::format("{} {} {} {}", server->type, server->environment,
                                           server->format, Spell(server->carried));
  };
  Matcher(servers)
      .By([](const Server& server) { return "." + server.name; })
      .ForEach([&](const Server* before, const Server* after) {
        record.Value("server-changed",
                     fmt::format("server \"{}\"", (after != nullptr ? after : before)->name),
                     spell(before), spell(after));
      });
}

void CompareFundamentals(Pair<Contract> contracts, const Recorder& record) {
  static constexpr std::pair<std::string_view, std::string Contract::*> kTexts[] = {
      {"name", &Contract::name},
      {"version", &Contract::version},
      {"status", &Contract::status},
      {"domain", &Contract::domain},
      {"dataProduct", &Contract::data_product},
      {"tenant", &Contract::tenant},
      {"owner", &Contract::owner}};
  for (const auto& [name, member] : kTexts) {
    record.Value("metadata-changed", name, contracts.before.*member, contracts.after.*member);
  }
  record.Value("metadata-changed", "tags", Joined(contracts.before.tags),
               Joined(contracts.after.tags));
  CompareMetadata(contracts, record);
}

Contract Completed(Contract contract) {
  Diagnostics ignored;
  for (Asset& asset : contract.assets) {
    for (Field& field : asset.fields) CompleteShape(field, ignored);
  }
  return contract;
}

void CompareContracts(Pair<Contract> contracts, Session& session) {
  const Recorder record{session};
  CompareFundamentals(contracts, record);
  const bool one_each = contracts.before.assets.size() == 1 && contracts.after.assets.size() == 1;
  Matcher(contracts.Of(&Contract::assets))
      .By([](const Asset& asset) { return asset.id; })
      .By([](const Asset& asset) { return asset.stored_name(); })
      .By([&](const Asset& asset) { return one_each ? "the only one" : asset.name; })
      .ForEach([&](const Asset* before, const Asset* after) {
        const Recorder of_asset{session, (after != nullptr ? after : before)->stored_name()};
        if (after == nullptr) return of_asset.Add("asset-removed", "asset removed", kDifferent);
        if (before == nullptr) return of_asset.Add("asset-added", "asset added", kHarmless);
        CompareAssets({*before, *after}, of_asset);
      });
  CompareRules(contracts.Of(&Contract::rules), {Field{}, Field{}}, record);
  CompareServiceLevels(contracts, record);
  CompareServers(contracts.Of(&Contract::servers), record);
}

}  // namespace

std::vector<Change> Compare(const Contract& before, const Contract& after) {
  const Contract from = Completed(before);
  const Contract to = Completed(after);
  Session session{Resolver(from), Resolver(to), from.standard == to.standard};
  CompareContracts({from, to}, session);
  return std::move(session.changes);
}

}  // namespace lakepact::contract::diff
