#include "front/tables/copied_masks.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include <ranges>
#include "check/masking/cipher.h"
#include "front/tables/mask_salt.h"
#include "front/tables/quarantine_users.h"
#include "front/tables/quarantines.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/paimon/table/warehouse.h"
#include "sinks/all/connectors.h"
#include "sinks/files/stored_files.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/tables/moved_tables.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using Values = std::set<std::string, std::less<>>;

constexpr size_t kMostCopiedValues = 100'000;
constexpr std::string_view kDatabaseSuffix = ".db";

// The roots of the Paimon tables upstream, nearest first.
std::vector<std::string> SourcesOf(const paimon::Store& store) {
  std::vector<std::string> roots = {store.root()};
  for (size_t i = 0; i < roots.size(); ++i) {
    const source::Checkpoint past =
        source::ReadCheckpoint(*table::OpenTableJournal({store.fs(), roots[i]}));
    std::vector<std::string> read(std::from_range,
                                  std::views::values(source::FindMovedTables(store.fs(), past)));
    for (const source::PastRun& run : past.runs) read.push_back(run.intake.table.location);
    for (const std::string& root : read) {
      if (io::Parent(root).ends_with(kDatabaseSuffix) && !std::ranges::contains(roots, root) &&
          paimon::Store(store.fs(), root).LatestSchema()) {
        roots.push_back(root);
      }
    }
  }
  roots.erase(roots.begin());
  return roots;
}

table::Location LocationOfRoot(const std::string& root) {
  std::string_view database = io::BaseName(io::Parent(root));
  database.remove_suffix(kDatabaseSuffix.size());
  return {.warehouse = std::string(io::Parent(io::Parent(root))),
          .database = std::string(database),
          .name = std::string(io::BaseName(root))};
}

// The warehouse's other tables, and the targets of files that lie in it as `DATABASE/NAME`. Their
// values may have come here by any way, such as an export.
std::vector<sink::Destination> NeighboursOf(const paimon::Store& store) {
  FileSystem& fs = store.fs();
  const table::Location own = LocationOfRoot(store.root());
  std::vector<sink::Destination> found;
  for (const table::Location& other : ListTables(fs, own.warehouse)) {
    const std::optional<paimon::TableSchema> schema = FindSoundSchema(StoreAt(fs, other));
    if (schema && !IsQuarantine(*schema) && paimon::HolderOf(*schema).empty() &&
        FullName(other) != FullName(own)) {
      found.push_back(sink::TableAt(other));
    }
  }
  if (!io::RemoteScheme(own.warehouse).empty()) return found;
  for (const FileInfo& database : fs.List(own.warehouse)) {
    if (!database.is_directory || database.path.ends_with(kDatabaseSuffix)) continue;
    // The folder may be anyone's, such as `lost+found`.
    std::vector<FileInfo> targets;
    io::BestEffort([&] { targets = fs.List(database.path); });
    for (const FileInfo& target : targets) {
      io::BestEffort([&] {
        if (!sink::MasksOfFiles(target.path)) return;
        if (auto files = FindPlainFiles(target.path)) found.push_back(*std::move(files));
      });
    }
  }
  return found;
}

bool IsResultOf(const std::string& strategy, std::string_view value) {
  return strategy == "hash" ? IsHash(value) : pipeline::Cipher::IsToken(value);
}

Values MaskedLooking(const paimon::Store& store, const std::string& path) {
  Values values;
  sink::Inspect(store.fs(), sink::TableAt(LocationOfRoot(store.root())))
      ->VisitText({path}, [&](std::string_view value) {
        if (IsHash(value) || pipeline::Cipher::IsToken(value)) values.emplace(value);
        return values.size() < kMostCopiedValues;
      });
  return values;
}

// The mask of a field of `other` that has one of `values`, or else that is at `same_path`.
std::optional<table::StoredMask> FindMaskOfValues(const sink::StoredTarget& other,
                                                  const Values& values,
                                                  std::string_view same_path) {
  if (!other.HasCommits()) return std::nullopt;
  for (const auto& [path, mask] : other.memory().masks.value_or(table::StoredMasks())) {
    if (!table::SecretOf(mask.strategy) ||
        std::ranges::none_of(values, std::bind_front(IsResultOf, mask.strategy))) {
      continue;
    }
    if (path == same_path) return mask;
    bool has_one = false;
    other.VisitText({path}, [&](std::string_view value) {
      has_one = values.contains(value);
      return !has_one;
    });
    if (has_one) return mask;
  }
  return std::nullopt;
}

}  // namespace

// A real value may look like a hash. So a source must have the same field or the same values, and
// any other table the same values.
std::optional<table::StoredMask> FindCopiedMask(const paimon::Store& store,
                                                const std::string& path) {
  FileSystem& fs = store.fs();
  const Values values = MaskedLooking(store, path);
  if (values.empty()) return std::nullopt;
  for (const std::string& root : SourcesOf(store)) {
    const auto source = sink::Inspect(fs, sink::TableAt(LocationOfRoot(root)));
    if (auto mask = FindMaskOfValues(*source, values, path)) return mask;
  }
  for (const sink::Destination& other : NeighboursOf(store)) {
    try {
      if (auto mask = FindMaskOfValues(*sink::Inspect(fs, other), values, "")) return mask;
    } catch (const Error& error) {
      // Damage in another table must not keep real values in this one.
      if (error.code() != codes::kCorrupt && error.code() != codes::kUnsupported) throw;
    }
  }
  return std::nullopt;
}

}  // namespace lakepact::app
