#include "run/slice/deleted_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "lake/paimon/table/commit_log.h"
#include "run/plan/strategy.h"
#include "sinks/partitions/overwrite_record.h"

namespace lakepact::app {
namespace {

using table::LoggedCommit;
using table::LoggedFile;

bool DeletesRows(const LoggedCommit& commit) {
  if (!commit.purged.empty()) return true;
  if (commit.is_run || commit.kind == paimon::CommitKind::kCompact) return false;
  return std::ranges::any_of(commit.buckets, [](const table::BucketChange& bucket) {
    return !bucket.removed.empty() || std::ranges::any_of(bucket.added, &LoggedFile::has_deletes);
  });
}

// Once its snapshot has expired, nothing tells which partitions a commit changed.
bool MayTouch(const LoggedCommit& commit, const std::set<std::string>& partitions,
              const std::vector<paimon::DataField>& columns) {
  std::vector<paimon::DataType> types;
  types.reserve(columns.size());
  for (const paimon::DataField& column : columns) types.push_back(column.type);
  const auto lies_there = [&](const LoggedFile& file) {
    return columns.empty() || !file.entry ||
           partitions.contains(sink::DigestPartition(
               paimon::DeserializeRow(file.entry->partition, types), columns));
  };
  return std::ranges::any_of(commit.buckets, [&](const table::BucketChange& bucket) {
    return std::ranges::any_of(bucket.removed, lies_there) ||
           std::ranges::any_of(bucket.added, lies_there);
  });
}

// The file that was loaded first, and the snapshot that took it. A replay loads only some rows.
std::pair<std::string, int64_t> OldestOf(const std::vector<const table::TakenFile*>& files,
                                         const table::IntakeHistory& history) {
  std::map<std::string, int64_t> loaded_in;
  for (const table::TakenFile* const file : files) loaded_in[file->location] = 0;
  for (const table::PastIntake& run : history.runs) {
    if (run.intake.mode == table::Intake::Mode::kReplay) continue;
    for (const table::TakenFile& file : run.intake.files) {
      const auto found = loaded_in.find(file.location);
      if (found != loaded_in.end() && file.earlier_rows == 0) found->second = run.snapshot_id;
    }
  }
  return *std::ranges::min_element(loaded_in, {}, [](const auto& each) { return each.second; });
}

}  // namespace

void RefuseUndoingDeletes(IntakeContext& context,
                          const std::vector<const table::TakenFile*>& files) {
  if (files.empty()) return;
  const auto [location, since] = OldestOf(files, context.history);
  std::set<std::string> partitions = context.notes.partitions.rebuilt;
  partitions.insert_range(context.notes.partitions.vacated);
  table::CommitLog log(StoreAt(context.fs, context.plan.target.table));
  const paimon::TableSchema schema = log.store().LatestSchema().value();
  const std::vector<paimon::DataField> columns = paimon::PartitionFields(schema);
  for (int64_t id = context.history.snapshot_id; id > since; --id) {
    const std::optional<LoggedCommit> commit = log.Find(id);
    if (!commit) continue;
    if (commit->restored != 0) {
      id = std::min(id, commit->restored + 1);
    } else if (DeletesRows(*commit) && MayTouch(*commit, partitions, columns)) {
      context.findings.Add(
          {.code = codes::kSourceChanged,
           .message = fmt::format("snapshot {} deleted rows, and rebuilding from earlier files "
                                  "such as {} could bring them back",
                                  id, location),
           .hint = fmt::format("add only the new rows with --strategy {}; or take the deleted rows "
                               "out of the files, and run once with --load-mode full",
                               schema.primary_keys.empty() ? "append" : "merge")});
      return;
    }
  }
}

}  // namespace lakepact::app
