#include "run/slice/table_increment.h"

#include <fmt/format.h>
#include <ranges>
#include <set>
#include <utility>

#include "run/slice/increment_refusal.h"
#include "run/slice/key_increment.h"
#include "run/slice/vacated_partitions.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_identity.h"
#include "sources/tables/table_reading.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using table::Continuity;

// What the target has read of one table.
struct Progress {
  // Null if it has read nothing.
  const source::TableVersion* version = nullptr;
  // The last version whose deletes the target has followed. A full load reads a version without
  // following them.
  const source::TableVersion* followed = nullptr;
  // The names of the data files that were taken, starting with the last run that read the whole
  // table.
  std::set<std::string> files;
  // The last run read the whole table.
  bool is_whole = false;
};

Progress FindProgress(const SliceContext& context, const source::TableSource& table) {
  Progress progress;
  for (const source::PastRun& run : context.checkpoint.runs) {
    if (run.intake.is_replay() ||
        run.intake.table.location != EscapeInvalidUtf8(table.version().location)) {
      continue;
    }
    progress.version = &run.intake.table;
    if (progress.followed == nullptr || run.intake.mode != source::Intake::Mode::kFull ||
        run.intake.replaces_all) {
      progress.followed = progress.version;
    }
    progress.is_whole = run.intake.whole_table;
    if (run.intake.whole_table) progress.files.clear();
    for (const source::TakenFile& file : run.intake.files) {
      progress.files.emplace(io::BaseName(source::WithoutSuffix(file.location)));
    }
  }
  return progress;
}

void FollowOverwrite(SliceContext& context, const source::TableSource& table, bool is_partial) {
  if (context.strategy == Strategy::kAppend) {
    return RefuseIncrement(context, table, "has had rows overwritten that were loaded already");
  }
  if (is_partial && context.strategy == Strategy::kMerge &&
      context.plan.changes.order_columns.empty()) {
    return RefuseIncrement(context, table,
                           "has had some of its loaded rows overwritten, and no column says "
                           "whether the new ones are newer than the rest");
  }
  context.rereads_table = true;
  context.findings.Add(
      {.code = codes::kSourceChanged,
       .severity = Severity::kInfo,
       .message = fmt::format("{} was overwritten: its new rows are loaded, and no key is deleted",
                              table.version().location),
       .hint = "to hold only the keys that it has now, load it with --strategy overwrite"});
}

void KeepAppendedRows(SliceContext& context, source::TableSource& table, const Progress& progress) {
  const auto [continuity, restored] = table.KeepAppendedSince(*progress.version, progress.files);
  switch (continuity) {
    case Continuity::kAppended:
      return;
    case Continuity::kPartlyOverwritten:
    case Continuity::kOverwritten:
      return FollowOverwrite(context, table, continuity == Continuity::kPartlyOverwritten);
    case Continuity::kRolledBack:
      return RefuseIncrement(context, table, "was rolled back after its newer rows were loaded",
                             restored);
    case Continuity::kUnknown:
      return RefuseIncrement(
          context, table,
          fmt::format("has rows that cannot be told apart from those of its snapshot {}: its "
                      "files were rewritten or its history expired, and no record was kept",
                      progress.version->snapshot_id));
  }
}

// After a full load, takes the changes since the last version whose deletes were followed. Returns
// false if those cannot be taken, and adds no error, since a full load is how a user gets past
// them.
bool KeepPassedDeletes(SliceContext& context, source::TableSource& table,
                       const Progress& progress) {
  if (context.strategy != Strategy::kMerge || table.key().empty() ||
      progress.followed == progress.version || progress.followed->snapshot_id == 0 ||
      progress.followed->snapshot_id == progress.version->snapshot_id) {
    return false;
  }
  Diagnostics before = context.findings;
  KeepChangedKeys(context, table, *progress.followed);
  if (!context.findings.has_errors()) return true;
  context.findings = std::move(before);
  return false;
}

void NoteGone(SliceContext& context, int64_t rows, const source::TableSource& table) {
  if (rows == 0) return;
  context.findings.Add(
      {.code = codes::kNotReplayed,
       .severity = Severity::kInfo,
       .message = fmt::format("{} quarantined row{} no longer in {}", rows,
                              rows == 1 ? " is" : "s are", table.version().location)});
}

}  // namespace

void RecogniseTable(SliceContext& context, const source::TableSource& table) {
  const source::TableVersion& now = table.version();
  const std::string location = EscapeInvalidUtf8(now.location);
  // The last run from each path decides.
  std::map<std::string, bool> verdicts = {{"", false}, {location, true}};
  for (source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    source::TableVersion& read = run.intake.table;
    const auto [verdict, is_new] = verdicts.try_emplace(read.location);
    if (is_new) verdict->second = source::IsEarlierVersion(context.fs, read, now);
    if (verdict->second) read.location = location;
  }
}

std::unique_ptr<source::Source> KeepNewRows(SliceContext& context,
                                            std::unique_ptr<source::TableSource> table) {
  table = source::PreferViewedTable(context.fs, std::move(table));
  const source::TableVersion& now = table->version();
  RecogniseTable(context, *table);
  const Progress progress = FindProgress(context, *table);
  const source::TableVersion* const earlier = progress.version;
  const bool overwrites = context.strategy == Strategy::kOverwrite;
  const bool is_chosen = KeepPassedDeletes(context, *table, progress);
  context.rereads_table = is_chosen;
  if (!is_chosen && earlier != nullptr && earlier->snapshot_id == now.snapshot_id &&
      earlier->commit == now.commit && (progress.is_whole || !overwrites)) {
    return nullptr;
  }
  if (overwrites && earlier != nullptr) VacateEarlierPartitions(context, *table);
  context.intake.table = now;
  if (earlier == nullptr || earlier->snapshot_id == 0 || overwrites) {
    context.intake.whole_table = true;
    table->SortByArrival();
  } else if (table->key().empty()) {
    KeepAppendedRows(context, *table, progress);
  } else if (!is_chosen) {
    KeepChangedKeys(context, *table, *earlier);
  }
  if (context.findings.has_errors()) return nullptr;
  table->KeepFiles([&](const source::Input& input) { return context.Admits(LocationOf(input)); });
  if (table->has_files() && context.WantsFigures()) {
    context.NoteInputSince(table->TimeOfCommitAfter(earlier == nullptr ? 0 : earlier->snapshot_id));
  }
  // An overwrite has to run even if the source has become empty, to empty the target too.
  return table->has_files() || (overwrites && earlier != nullptr) ? std::move(table) : nullptr;
}

std::unique_ptr<source::Source> KeepDueFiles(SliceContext& context,
                                             std::unique_ptr<source::TableSource> table,
                                             DueRows& due) {
  table = source::PreferViewedTable(context.fs, std::move(table));
  context.intake.table = table->version();
  std::map<std::string, std::string> read_at;
  for (const auto& [location, each] : due) read_at[location] = each.table->location;
  RecogniseTable(context, *table);
  source::SoughtFiles paths;
  for (const auto& [location, each] : due) {
    if (read_at[location] != each.table->location) {
      context.findings.Add(
          {.code = codes::kSourceChanged,
           .message = fmt::format("rows of {} were quarantined under its other path {}",
                                  table->version().location, read_at[location]),
           .hint =
               "make that path lead to the table, if only by a link, and replay without --source"});
      return nullptr;
    }
    // Quarantined deletes are not replayed: the rule that rejected a delete has kept the row with
    // its key out of the target too.
    if (each.table->location == table->version().location &&
        !location.ends_with(source::kDeletesSuffix)) {
      paths[location] = {each.table->snapshot_id, each.rows};
    }
  }
  std::set<std::string> lost = table->KeepNamed(paths);
  // Rows that have lost their numbers come with others, which such a target would take twice.
  if (context.strategy == Strategy::kAppend && context.asset.primary_key.empty()) {
    for (const auto& [file, input] : std::views::zip(table->files(), table->inputs())) {
      if (!file.read_from.empty()) lost.insert(LocationOf(input));
    }
  }
  for (const std::string& location : lost) {
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("{} has left its table since its rows were quarantined", location),
         .hint = fmt::format(
             "give its rows up with `lakepact table delete {} --where \"_source = '...'\"`; or "
             "load the table afresh with --load-mode full, which brings back every row that was "
             "purged or deleted from {} but not from its source, so repeat those commands then",
             context.plan.quarantine.Name(), context.plan.target.Name())});
  }
  table->KeepFiles([&](const source::Input& input) { return due.contains(LocationOf(input)); });
  for (size_t i = 0; i < table->files().size(); ++i) {
    const source::TableFile& file = table->files()[i];
    const std::string location = LocationOf(table->inputs()[i]);
    paths.erase(location);
    // If the rows have moved to another file, their old numbers no longer find them, so all of its
    // rows are read.
    if (file.read_from.empty()) continue;
    due.at(location).rows.addRange(1, file.rows + 1);
    context.rereads_table = true;
  }
  int64_t gone = 0;
  for (const auto& [location, sought] : paths) {
    gone += static_cast<int64_t>(sought.numbers.cardinality());
  }
  if (!context.findings.has_errors()) NoteGone(context, gone, *table);
  return table->has_files() ? std::move(table) : nullptr;
}

}  // namespace lakepact::app
