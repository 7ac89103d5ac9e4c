#include "sources/tables/delivery_places.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/table/table_journal.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/tables/table_source.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// For each input of a replay, the first and the last delivery of its file.
using Replayed = std::map<Delivery, std::pair<Delivery, Delivery>>;

Replayed FindReplayed(const Checkpoint& checkpoint) {
  Replayed replayed;
  std::map<std::string, Replayed::mapped_type> by_location;
  for (const PastRun& run : checkpoint.runs) {
    const std::vector<TakenFile>& files = run.intake.files;
    Delivery delivery{.commit = run.snapshot_id};
    if (!run.intake.is_replay()) {
      for (const TakenFile& file : files) {
        const auto [entry, is_new] = by_location.try_emplace(file.location);
        entry->second = {is_new || file.earlier_rows == 0 ? delivery : entry->second.first,
                         delivery};
        ++delivery.input;
      }
      continue;
    }
    // Before its inputs, a replay lists the old places of those that have moved.
    int64_t moved = 0;
    for (const TakenFile& file : files) {
      if (by_location.contains(file.location)) continue;
      const auto old = std::ranges::find(files, file.digest, &TakenFile::digest);
      if (old->location == file.location) continue;
      by_location[file.location] = by_location[old->location];
      ++moved;
    }
    for (const TakenFile& file : std::views::drop(files, moved)) {
      const auto first = by_location.find(file.location);
      if (first != by_location.end()) replayed[delivery] = first->second;
      ++delivery.input;
    }
  }
  return replayed;
}

int64_t InputOf(const std::string& location, const std::string& name, const table::RowNote& note) {
  const size_t length = WithoutSuffix(location).size();
  if (length < location.size()) return ParseInt64(location.substr(length + 1)).value_or(1) - 1;
  const auto runs = note.deliveries.runs.find(name);
  return runs == note.deliveries.runs.end() || runs->second.empty() ? 0
                                                                    : runs->second.front().first;
}

}  // namespace

DeliveryPlaces FindDeliveryPlaces(FileSystem& fs, const std::string& root,
                                  const std::set<std::string>& locations) {
  const paimon::Store store(fs, root);
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema || !schema->primary_keys.empty()) return {};
  const std::unique_ptr<table::Journal> journal = table::OpenTableJournal(store);
  const Replayed replayed =
      ReadSummary(*journal).has_replays ? FindReplayed(ReadCheckpoint(*journal)) : Replayed();
  if (replayed.empty() && schema->partition_keys.empty()) return {};

  std::multimap<std::string, std::string> sought;
  for (const std::string& each : locations) sought.emplace(io::BaseName(WithoutSuffix(each)), each);
  DeliveryPlaces places;
  table::CommitLog log(store);
  for (int64_t id = store.LatestSnapshotId().value_or(0); id > 0 && !sought.empty(); --id) {
    const std::optional<table::LoggedCommit> commit = log.Find(id);
    if (!commit) break;
    if (commit->kind == paimon::CommitKind::kCompact || commit->restored > 0) continue;
    const table::RowNote note = table::ReadNote(store, commit->note);
    if (!note.moves.empty()) continue;
    const auto added = std::views::transform(commit->buckets, &table::BucketChange::added);
    for (const table::LoggedFile& file : std::views::join(added)) {
      while (const auto found = sought.extract(file.name)) {
        const std::string& location = found.mapped();
        const Delivery own{id, InputOf(location, file.name, note)};
        const auto first = replayed.find(own);
        const auto [earliest, latest] =
            first == replayed.end() ? std::pair(own, own) : first->second;
        places[location] = {earliest, latest, own, std::string(io::Parent(location))};
      }
    }
  }
  return places;
}

}  // namespace lakepact::source
