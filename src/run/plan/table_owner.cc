#include "run/plan/table_owner.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "contract/assets.h"
#include "run/plan/destinations.h"
#include "run/plan/remembered.h"
#include "sinks/all/connectors.h"
#include "sinks/all/warehouse.h"
#include "sources/checkpoint/checkpoint.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

// A table's option comes before what its runs have recorded.
std::string OwnerOf(const sink::Memory& stored, const std::string& recorded) {
  if (!stored.table) return recorded;
  return table::FindProperty(stored.table->options, table::kContractKey).value_or(recorded);
}

// A path in a contract is as deliberate as --table, which would replace it.
bool IsInWarehouse(const std::string& path, const table::Location& location) {
  return path ==
         io::Absolute(io::Join(io::Join(location.warehouse, location.database), location.name));
}

std::string ReadOwner(FileSystem& fs, const sink::Destination& target, const sink::Memory& stored) {
  return OwnerOf(stored, source::ReadSummary(*target.connector->open_journal(fs, target)).owner);
}

bool IsOfAnotherAsset(const sink::Destination& target, const Plan& plan) {
  const std::string& name = target.table.name;
  return name != plan.asset.name &&
         std::ranges::contains(plan.contract.assets, name, &contract::Asset::name);
}

}  // namespace

std::map<std::string, std::string> CheckOwner(FileSystem& fs, const Plan& plan,
                                              const std::string& recorded, Diagnostics& findings) {
  const std::string& id = contract::IdOf(plan.contract);
  const sink::Destination& target = plan.target;
  const table::Location location = ChooseLocation(fs, plan.request, plan.asset);
  if (!target.is_table() && !IsInWarehouse(target.path, location)) return {};
  const std::string owner = OwnerOf(plan.stored->memory(), recorded);
  if (owner.empty() || owner == id) return {};
  if (!plan.request.table.empty()) return {{table::kOwnerProperty, owner}};
  const std::string name = location.database + "." + location.name;
  std::string hint = fmt::format(
      "choose another table with --table, or pass --table {} to write this one all the same", name);
  if (target.is_table() && !id.empty()) {
    hint += fmt::format("; if the contract was renamed, run: lakepact table alter {} --set '{}={}'",
                        name, table::kContractKey, id);
  }
  findings.Add(
      {.code = codes::kOtherContract,
       .message = fmt::format("{} belongs to the contract \"{}\", and this one {}", target.Name(),
                              owner, id.empty() ? "has no id" : fmt::format("is \"{}\"", id)),
       .hint = std::move(hint)});
  return {};
}

void WarnOfOwner(FileSystem& fs, const Plan& plan, Diagnostics& findings) {
  const std::string owner = ReadOwner(fs, plan.target, plan.stored->memory());
  if (owner.empty() || owner == contract::IdOf(plan.contract)) return;
  findings.Add({.code = codes::kOtherContract,
                .severity = Severity::kWarning,
                .message = fmt::format("{} belongs to the contract \"{}\", and is checked against "
                                       "another",
                                       plan.target.Name(), owner)});
}

void RecallMasksOfOwnedTables(FileSystem& fs, Plan& plan) {
  const std::string& id = contract::IdOf(plan.contract);
  if (id.empty()) return;
  for (const sink::Destination& table : sink::TablesIn(fs, plan.request.check.warehouse)) {
    if (IsOfAnotherAsset(table, plan)) continue;
    try {
      const auto stored = sink::Inspect(fs, table);
      if (stored->memory().BindingMasks().empty()) continue;
      if (ReadOwner(fs, table, stored->memory()) == id) SettleMasks(plan.asset, {}, stored.get());
    } catch (const Error& error) {
      // No contract can have written such a table.
      if (error.code() != codes::kUnsupported) throw;
    }
  }
}

}  // namespace lakepact::app
