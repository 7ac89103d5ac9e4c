#include "front/tables/warehouse_purge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include <ranges>
#include "front/tables/copy_origin.h"
#include "front/tables/key_set.h"
#include "front/tables/quarantines.h"
#include "front/tables/real_condition.h"
#include "front/tables/table_upkeep.h"
#include "lake/paimon/table/table_journal.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/tables/moved_tables.h"
#include "support/base/text.h"
#include "support/sql/database.h"

namespace lakepact::app {
namespace {

bool HasColumns(const paimon::TableSchema& schema, const std::set<std::string>& columns) {
  return std::ranges::all_of(columns, [&](const std::string& column) {
    return std::ranges::any_of(schema.fields, [&](const DataField& field) {
      return EqualsIgnoreAsciiCase(field.name, column);
    });
  });
}

class PurgePlanner {
 public:
  PurgePlanner(FileSystem& fs, std::set<std::string> columns)
      : fs_(fs), columns_(std::move(columns)) {}

  // A table that cannot be read stays in the plan, so that its purge fails and the report says why.
  void Add(const table::Location& location) {
    const std::string name = FullName(location);
    try {
      const paimon::Store store = OpenForUpkeep(fs_, location);
      const paimon::TableSchema schema = store.LatestSchema().value();
      if (!HasColumns(schema, columns_)) {
        skipped.push_back(name);
        if (!IsQuarantine(schema)) AddSkipped(name, store);
        return;
      }
      if (IsQuarantine(schema)) return quarantines.push_back(name);
      names_[roots.emplace_back(EscapeInvalidUtf8(store.root()))] = name;
      if (!schema.primary_keys.empty()) keyed.push_back(name);
      const source::Checkpoint past = ReadPast(name, store);
      for (const source::PastRun& run : past.runs) sources_[name].insert(run.intake.table.location);
      sources_[name].insert_range(std::views::values(source::FindMovedTables(fs_, past)));
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
    }
    tables.push_back(name);
  }

  // The other tables that `table copy` has made of `name` or of its original, and that original.
  std::vector<std::string> Copies(const std::string& name) const {
    std::vector<std::string> found;
    if (!origins_.contains(name)) return found;
    for (const auto& [other, origin] : origins_) {
      if (other != name && origin.IsSharedWith(origins_.at(name))) found.push_back(other);
    }
    return found;
  }

  // If `copy` has had all the runs of `name`, and more: the snapshot of the last that they share.
  std::optional<int64_t> BehindSince(const std::string& name, const std::string& copy) {
    const std::map<std::string, int64_t>& newer = runs_[copy];
    if (runs_[name].size() >= newer.size()) return std::nullopt;
    int64_t last = 0;
    for (const std::string& id : std::views::keys(runs_[name])) {
      const auto shared = newer.find(id);
      if (shared == newer.end()) return std::nullopt;
      last = std::max(last, shared->second);
    }
    return last;
  }

  // Greater for a table than for those that it loads from, and the same for its copies.
  size_t Depth(const std::string& name) {
    size_t depth = Upstream(name).size();
    for (const std::string& copy : Copies(name)) depth = std::max(depth, Upstream(copy).size());
    return depth;
  }

  // The tables of the purge that `name` loads from, directly or through others, and their copies.
  std::set<std::string> Upstream(const std::string& name) {
    std::set<std::string> found;
    for (std::vector<std::string> open = {name}; !open.empty();) {
      const std::string reader = std::move(open.back());
      open.pop_back();
      for (const std::string& root : sources_[reader]) {
        const auto source = names_.find(root);
        if (source == names_.end() || source->second == name) continue;
        std::vector<std::string> alike = Copies(source->second);
        alike.push_back(source->second);
        for (std::string& each : alike) {
          if (each != name && found.insert(each).second) open.push_back(std::move(each));
        }
      }
    }
    return found;
  }

  std::vector<std::string> tables;
  std::vector<std::string> keyed;
  std::vector<std::string> roots;
  std::vector<std::string> quarantines;
  std::vector<std::string> skipped;

 private:
  source::Checkpoint ReadPast(const std::string& name, const paimon::Store& store) {
    origins_[name] = CopyOrigin::Of(store);
    source::Checkpoint past = source::ReadCheckpoint(*table::OpenTableJournal(store));
    for (const source::PastRun& run : past.runs) runs_[name][run.run_id] = run.snapshot_id;
    return past;
  }

  // Damage in a table without the condition's columns does not fail the purge.
  void AddSkipped(const std::string& name, const paimon::Store& store) {
    try {
      ReadPast(name, store);
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
    }
  }

  FileSystem& fs_;
  std::set<std::string> columns_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::set<std::string>> sources_;
  std::map<std::string, CopyOrigin> origins_;
  // By table, the snapshot of each run.
  std::map<std::string, std::map<std::string, int64_t>> runs_;
};

using KeysByTable = std::map<std::string, std::vector<ErasedKeys>>;

// For each table, the keys that the purge erases from the tables which load from it. A failure is
// ignored here, since that table's own purge reports it.
KeysByTable FindKeysOfReaders(FileSystem& fs, const std::string& warehouse,
                              const sql::ConditionParts& condition, PurgePlanner& plan) {
  KeysByTable keys;
  for (const std::string& reader : plan.keyed) {
    const std::set<std::string> sources = plan.Upstream(reader);
    if (sources.empty()) continue;
    try {
      const ErasedKeys gone = FindKeysToFollow(fs, {reader, warehouse}, condition);
      if (gone.keys->empty()) continue;
      for (const std::string& source : sources) keys[source].push_back(gone);
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
    }
  }
  return keys;
}

struct KeysAmongCopies {
  // By the table that must lose them.
  std::map<std::string, std::vector<ErasedKeys>> due;
  // How many keys each table tells its copies.
  std::map<std::string, size_t> told;
};

// A failure is ignored as above.
KeysAmongCopies FindKeysAmongCopies(FileSystem& fs, const std::string& warehouse,
                                    const sql::ConditionParts& condition, PurgePlanner& plan,
                                    KeysByTable& keys_of_readers) {
  KeysAmongCopies keys;
  for (const std::string& name : plan.tables) {
    const std::vector<std::string> copies = plan.Copies(name);
    if (copies.empty()) continue;
    try {
      for (const ErasedKeys& gone :
           FindKeysForCopies(fs, {name, warehouse}, condition, keys_of_readers[name])) {
        keys.told[name] += gone.keys->size();
        for (const std::string& copy : copies) {
          keys.due[copy].emplace_back(gone).behind_since = plan.BehindSince(name, copy);
        }
      }
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
    }
  }
  return keys;
}

// For a copy that lacks the columns of the user's condition, and loses rows for their key alone.
sql::ConditionParts NoRowOfKey(const KeySet& keys) {
  return sql::SplitCondition(fmt::format("{0} IS NULL AND {0} IS NOT NULL",
                                         sql::QuoteIdentifier(keys.fields().front().name)));
}

WarehousePurge::Table PurgeOne(FileSystem& fs, const TableRef& table,
                               const sql::ConditionParts& condition, const PurgeOptions& options) {
  WarehousePurge::Table done{
      .report = {.commit = {.table = table.name}, .table = {.name = table.name}}};
  try {
    done.report = PurgeTable(fs, table, condition, options, done.findings);
  } catch (const Error& error) {
    if (error.code() == codes::kCancelled) throw;
    Diagnostic failure = error.diagnostic();
    failure.message = fmt::format("{}: {}", table.name, failure.message);
    done.findings.Add(std::move(failure));
  }
  return done;
}

// Whether the table's purge failed and has to be run again, for which its readers and copies must
// keep their keys. A condition that cannot be applied does not count, since it would only fail
// again.
bool MustBeRepeated(const WarehousePurge::Table& table, const PurgeOptions& options) {
  return (!options.keys_of_readers.empty() || !options.keys_of_copies.empty()) &&
         std::ranges::any_of(table.findings.all(), [](const Diagnostic& finding) {
           return finding.severity == Severity::kError &&
                  finding.code != codes::kConditionNotApplied;
         });
}

WarehousePurge::Table Postponed(const std::string& name, const std::string& source) {
  WarehousePurge::Table table{.report = {.commit = {.table = name}, .table = {.name = name}}};
  table.findings.Add(
      {.code = codes::kPurgeIncomplete,
       .message = fmt::format(
           "{} is not purged yet, since only its rows tell which keys must leave {}", name, source),
       .hint = fmt::format("remove what stops the purge of {}, and repeat the command", source)});
  return table;
}

// A table that could not be purged has reported on none of its quarantines.
std::set<std::string> FollowedQuarantines(const WarehousePurge& purge) {
  std::set<std::string> names;
  for (const WarehousePurge::Table& table : purge.tables) {
    names.insert(table.report.commit.table + "_quarantine");
    for (const PurgedPlace& place : table.report.quarantines) names.insert(place.name);
  }
  return names;
}

}  // namespace

WarehousePurge PurgeAllTables(FileSystem& fs, const std::string& warehouse,
                              const sql::ConditionParts& condition, PurgeOptions options,
                              Diagnostics& findings) {
  const std::set<std::string> columns = condition.Columns();
  if (columns.empty() || condition.has_wildcard) {
    throw Error(codes::kInvalidArgument, "with --all-tables, the condition must name its columns",
                "write it such as: customer_id = 42");
  }
  PurgePlanner plan(fs, columns);
  for (const table::Location& location : ListTables(fs, warehouse)) plan.Add(location);
  options.purged_with = plan.roots;
  WarehousePurge purge;
  KeysByTable keys = FindKeysOfReaders(fs, warehouse, condition, plan);
  KeysAmongCopies among = FindKeysAmongCopies(fs, warehouse, condition, plan, keys);
  std::set<std::string> by_key_alone;
  for (const std::string& name : plan.skipped) {
    if (among.due.contains(name)) by_key_alone.insert(name);
  }
  plan.tables.append_range(by_key_alone);
  std::erase_if(plan.skipped, [&](const auto& name) { return by_key_alone.contains(name); });
  // A purge that is repeated learns the keys from the readers and the copies that know them, so
  // those go last.
  std::ranges::stable_sort(plan.tables, {}, [&](const auto& name) {
    return std::tuple(plan.Depth(name), among.told[name]);
  });
  std::set<std::string> unfinished;
  for (const std::string& name : plan.tables) {
    std::set<std::string> takers;
    if (std::ranges::contains(plan.keyed, name)) takers = plan.Upstream(name);
    if (among.told[name] > 0) takers.insert_range(plan.Copies(name));
    const auto awaited = std::ranges::find_first_of(takers, unfinished);
    if (awaited != takers.end()) {
      purge.tables.push_back(Postponed(name, *awaited));
      continue;
    }
    options.keys_of_readers = keys[name];
    options.keys_of_copies = among.due[name];
    options.by_key_alone = by_key_alone.contains(name);
    const sql::ConditionParts own =
        options.by_key_alone ? NoRowOfKey(*options.keys_of_copies.front().keys) : condition;
    const auto& done = purge.tables.emplace_back(PurgeOne(fs, {name, warehouse}, own, options));
    if (!options.dry_run && MustBeRepeated(done, options)) unfinished.insert(name);
  }
  options.keys_of_readers.clear();
  options.keys_of_copies.clear();
  options.by_key_alone = false;
  const std::set<std::string> followed = FollowedQuarantines(purge);
  options.as_quarantine = true;
  for (const std::string& name : plan.quarantines) {
    if (followed.contains(name)) continue;
    purge.tables.push_back(PurgeOne(fs, {name, warehouse}, condition, options));
  }
  purge.skipped = std::move(plan.skipped);
  std::erase_if(purge.skipped, [&](const std::string& name) { return followed.contains(name); });
  for (const auto& [report, own] : purge.tables) {
    for (const Diagnostic& finding : own.all()) findings.Add(finding);
    purge.is_behind |= report.commit.publishing_failed;
  }
  if (purge.tables.empty()) {
    findings.Add(
        {.code = codes::kConditionNotApplied,
         .message =
             fmt::format("no table of the warehouse has the columns {}", fmt::join(columns, ", ")),
         .hint = "lakepact table list shows the tables, and --warehouse names their folder"});
  }
  return purge;
}

}  // namespace lakepact::app
