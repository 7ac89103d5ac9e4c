#include "run/slice/table_increment.h"

#include <fmt/format.h>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "run/slice/increment_refusal.h"
#include "run/slice/key_increment.h"
#include "run/slice/recall.h"
#include "run/slice/vacated_partitions.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_reading.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using table::Continuity;

// What the target has read of one table.
struct Progress {
  // Nullopt if it has read nothing.
  std::optional<source::TableVersion> version;
  // The last version whose deletes the target has followed. A full load reads a version without
  // following them.
  std::optional<source::TableVersion> followed;
  // The last run read the whole table.
  bool is_whole = false;
};

// The runs that loaded from the table, oldest first.
auto LoadsFrom(const SliceContext& context, const source::TableSource& table) {
  return std::views::filter(
      context.checkpoint.runs,
      [location = EscapeInvalidUtf8(table.version().location)](const source::PastRun& run) {
        return !run.intake.is_replay() && run.intake.table.location == location;
      });
}

Progress FindProgress(const SliceContext& context, const source::TableSource& table) {
  Progress progress;
  for (const source::PastRun& run : LoadsFrom(context, table)) {
    progress.version = run.intake.table;
    if (!progress.followed || run.intake.mode != source::Intake::Mode::kFull ||
        run.intake.replaces_all) {
      progress.followed = progress.version;
    }
    progress.is_whole = run.intake.whole_table;
  }
  return progress;
}

// The names of the data files that were taken, starting with the last run that read all the table.
std::set<std::string> FindTakenNames(SliceContext& context, const source::TableSource& table) {
  RecallAllRuns(context);
  std::set<std::string> names;
  for (const source::PastRun& run : LoadsFrom(context, table)) {
    if (run.intake.whole_table) names.clear();
    for (const source::TakenFile& file : run.intake.files) {
      names.emplace(io::BaseName(source::WithoutSuffix(file.location)));
    }
  }
  return names;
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
  const auto [continuity, restored] =
      table.KeepAppendedSince(*progress.version, [&] { return FindTakenNames(context, table); });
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
  if (context.strategy != Strategy::kMerge || table.key().empty() || !progress.followed ||
      progress.followed->snapshot_id == 0 ||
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

std::unique_ptr<source::Source> KeepNewRows(SliceContext& context,
                                            std::unique_ptr<source::TableSource> table) {
  table = source::PreferViewedTable(context.fs, std::move(table));
  const source::TableVersion& now = table->version();
  context.intake.table = now;
  RecallRunsOf(context, table->version());
  const Progress progress = FindProgress(context, *table);
  const std::optional<source::TableVersion>& earlier = progress.version;
  const bool overwrites = context.strategy == Strategy::kOverwrite;
  const bool is_chosen = KeepPassedDeletes(context, *table, progress);
  context.rereads_table = is_chosen;
  if (!is_chosen && earlier && earlier->snapshot_id == now.snapshot_id &&
      earlier->commit == now.commit && (progress.is_whole || !overwrites)) {
    return nullptr;
  }
  if (overwrites && earlier) VacateEarlierPartitions(context, *table);
  if (!earlier || earlier->snapshot_id == 0 || overwrites) {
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
    context.NoteInputSince(table->TimeOfCommitAfter(!earlier ? 0 : earlier->snapshot_id));
  }
  // An overwrite has to run even if the source has become empty, to empty the target too.
  return table->has_files() || (overwrites && earlier) ? std::move(table) : nullptr;
}

std::unique_ptr<source::Source> KeepDueFiles(SliceContext& context,
                                             std::unique_ptr<source::TableSource> table,
                                             DueRows& due) {
  table = source::PreferViewedTable(context.fs, std::move(table));
  context.intake.table = table->version();
  std::map<std::string, std::string> read_at;
  for (const auto& [location, each] : due) read_at[location] = each.table->location;
  RecallRunsOf(context, table->version());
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
