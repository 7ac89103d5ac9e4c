#include "run/slice/deleted_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "sinks/partitions/overwrite_record.h"

namespace lakepact::app {
namespace {

bool MayTouch(const sink::Deletion& deletion, const std::set<std::string>& partitions,
              const std::vector<DataField>& columns) {
  if (deletion.digest_starts) {
    return std::ranges::any_of(*deletion.digest_starts, [&](const std::string& start) {
      const auto next = partitions.lower_bound(start);
      return next != partitions.end() && next->starts_with(start);
    });
  }
  return !deletion.partitions ||
         std::ranges::any_of(*deletion.partitions, [&](const std::vector<Datum>& values) {
           return columns.empty() || partitions.contains(sink::DigestPartition(values, columns));
         });
}

// Which of `files` was loaded first, and the snapshot that loaded it. Replays do not count, since
// they load only some rows.
std::pair<std::string, int64_t> OldestOf(const std::vector<const source::TakenFile*>& files,
                                         const source::Checkpoint& checkpoint) {
  std::map<std::string, int64_t> loaded_in;
  for (const source::TakenFile* const file : files) loaded_in[file->location] = 0;
  for (const source::PastRun& run : checkpoint.runs) {
    if (run.intake.is_replay()) continue;
    for (const source::TakenFile& file : run.intake.files) {
      const auto found = loaded_in.find(file.location);
      if (found != loaded_in.end() && file.earlier_rows == 0) found->second = run.snapshot_id;
    }
  }
  return *std::ranges::min_element(loaded_in, {}, [](const auto& each) { return each.second; });
}

}  // namespace

void RefuseUndoingDeletes(SliceContext& context,
                          const std::vector<const source::TakenFile*>& files) {
  if (files.empty()) return;
  const auto [location, since] = OldestOf(files, context.checkpoint);
  std::set<std::string> partitions = context.notes.partitions.rebuilt;
  partitions.insert_range(context.notes.partitions.vacated);
  const table::Schema schema = context.log->schema();
  for (const sink::Deletion& deletion : context.log->Deletions(since, context.checkpoint.commit)) {
    if (!MayTouch(deletion, partitions, schema.PartitionFields())) continue;
    return context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("snapshot {} deleted rows, and rebuilding from earlier files "
                                "such as {} could bring them back",
                                deletion.commit, location),
         .hint = fmt::format("add only the new rows with --strategy {}; or take the deleted rows "
                             "out of the files, and run once with --load-mode full",
                             schema.primary_keys.empty() ? "append" : "merge")});
  }
}

}  // namespace lakepact::app
