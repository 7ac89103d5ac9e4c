#include "sources/tables/moved_tables.h"

#include <optional>
#include <tuple>

#include "lake/paimon/hold.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/warehouse.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// A table that cannot be read must not stop the work on another.
bool HasCommitRead(const paimon::Store& store, const TableVersion& read) {
  try {
    const auto commit = table::CommitLog(store).Find(read.snapshot_id);
    return commit && commit->identity == read.commit;
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kUnsupported) throw;
    return false;
  }
}

}  // namespace

std::map<std::string, std::string> FindMovedTables(FileSystem& fs, const Checkpoint& checkpoint,
                                                   const std::string& preferred) {
  std::map<std::string, const TableVersion*> last_read;
  for (const PastRun& run : checkpoint.runs) {
    const TableVersion& read = run.intake.table;
    if (!read.commit.empty()) last_read[read.location] = &read;
  }
  std::map<std::string, std::string> moved;
  for (const auto& [location, read] : last_read) {
    const std::string_view database = io::Parent(location);
    if (!database.ends_with(".db") || HasCommitRead({fs, location}, *read)) continue;
    std::optional<std::tuple<bool, bool, bool>> best;
    for (const table::Location& other : app::ListTables(fs, std::string(io::Parent(database)))) {
      const paimon::Store store(fs,
                                io::Join(other.warehouse, other.database + ".db/" + other.name));
      if (!HasCommitRead(store, *read)) continue;
      const std::tuple rank(
          store.root() == preferred, last_read.contains(store.root()),
          store.LatestSchema().value().options.contains(paimon::kRenamedFromOption));
      if (best && *best >= rank) continue;
      best = rank;
      moved[location] = store.root();
    }
  }
  return moved;
}

}  // namespace lakepact::source
