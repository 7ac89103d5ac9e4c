#include "run/plan/table_owner.h"

#include <fmt/format.h>
#include <map>
#include <optional>
#include <ranges>

#include "contract/assets.h"
#include "lake/paimon/table/runs.h"
#include "run/plan/destinations.h"
#include "run/plan/strategy.h"
#include "sinks/files/file_store.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

// The property of a run whose contract is not the owner.
constexpr const char* kOwnerProperty = "lakepact.owner";
// Beyond this many commits that are no runs, reading all the records may be quicker.
constexpr int kSnapshotsToSearch = 16;

// Nullopt unless these are the properties of a run with a contract. An empty id owns nothing.
std::optional<std::string> OwnerIn(const std::map<std::string, std::string>& properties) {
  for (const char* const key : {kOwnerProperty, kContractKey}) {
    if (const auto found = properties.find(key); found != properties.end()) return found->second;
  }
  return std::nullopt;
}

std::string OwnerOfTable(const paimon::Store& store) {
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema) return "";
  if (auto declared = paimon::FindOption(schema->options, kContractKey)) return *declared;
  std::optional<paimon::Snapshot> snapshot = store.LatestSnapshot();
  for (int i = 0; snapshot && i < kSnapshotsToSearch; ++i) {
    if (auto owner = OwnerIn(snapshot->properties)) return *owner;
    snapshot = store.FindSnapshot(snapshot->id - 1);
  }
  for (const table::RunRecord& record : std::views::reverse(table::RunLog(store).All())) {
    if (auto owner = OwnerIn(record.committed.run.properties)) return *owner;
  }
  return "";
}

// A path in a contract is as deliberate as --table, which would replace it.
std::string OwnerOfFiles(const std::string& path, const table::Location& location) {
  const std::string in_warehouse =
      io::Absolute(io::Join(io::Join(location.warehouse, location.database), location.name));
  if (path != in_warehouse) return "";
  const std::vector<table::CommittedRun> runs = sink::ReadFileRuns(path);
  return runs.empty() ? "" : OwnerIn(runs.back().run.properties).value_or("");
}

}  // namespace

std::map<std::string, std::string> CheckOwner(FileSystem& fs, const Plan& plan,
                                              Diagnostics& findings) {
  const std::string& id = contract::IdOf(plan.contract);
  const sink::Destination& target = plan.target;
  const table::Location location = ChooseLocation(fs, plan.request, plan.asset);
  const std::string owner = target.is_table() ? OwnerOfTable(StoreAt(fs, target.table))
                                              : OwnerOfFiles(target.path, location);
  if (owner.empty() || owner == id) return {};
  if (!plan.request.table.empty()) return {{kOwnerProperty, owner}};
  const std::string name = location.database + "." + location.name;
  std::string hint = fmt::format(
      "choose another table with --table, or pass --table {} to write this one all the same", name);
  if (target.is_table() && !id.empty()) {
    hint += fmt::format("; if the contract was renamed, run: lakepact table alter {} --set '{}={}'",
                        name, kContractKey, id);
  }
  findings.Add(
      {.code = codes::kOtherContract,
       .message = fmt::format("{} belongs to the contract \"{}\", and this one {}", target.Name(),
                              owner, id.empty() ? "has no id" : fmt::format("is \"{}\"", id)),
       .hint = std::move(hint)});
  return {};
}

}  // namespace lakepact::app
