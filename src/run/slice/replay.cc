// Reads quarantined rows again from their sources.

#include <fmt/format.h>
#include <fnmatch.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <roaring/roaring64map.hh>
#include <set>
#include <utility>

#include "formats/input/folder_columns.h"
#include "run/pass/recorded_run.h"
#include "run/plan/inputs.h"
#include "run/plan/text_source.h"
#include "run/slice/context.h"
#include "run/slice/decimal_commas.h"
#include "run/slice/other_sheets.h"
#include "run/slice/quarantined.h"
#include "run/slice/read_settings.h"
#include "run/slice/renamed_sources.h"
#include "run/slice/replaced_rows.h"
#include "run/slice/same_records.h"
#include "run/slice/split_records.h"
#include "run/slice/table_increment.h"
#include "sources/checkpoint/replayable.h"
#include "sources/chosen_rows.h"
#include "sources/files/packing.h"
#include "sources/files/unfinished_files.h"
#include "sources/tables/table_formats.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using roaring::Roaring64Map;
using source::FoundFile;

std::string DescribeLeft(const std::string& location, const Roaring64Map& rows,
                         std::string_view reason) {
  return fmt::format("{} quarantined row{} of {} cannot be replayed: {}", rows.cardinality(),
                     rows.cardinality() == 1 ? "" : "s", location, reason);
}

// For rows that later ones have replaced, so that it is right to leave them out.
void WarnLeft(SliceContext& context, const std::string& location, const Roaring64Map& rows,
              std::string_view reason) {
  context.findings.Add({.code = codes::kNotReplayed,
                        .severity = Severity::kWarning,
                        .message = DescribeLeft(location, rows, reason)});
}

DueRows FindDue(SliceContext& context, Quarantined quarantined) {
  DueRows due;
  for (const auto& [run, file, state] : source::FindLastTakings(context.checkpoint)) {
    const auto rows = quarantined.find({run->run_id, file->location});
    if (rows == quarantined.end() || !context.Admits(file->location)) continue;
    if (state == source::LastTaking::State::kContentReplaced) {
      WarnLeft(context, file->location, rows->second, "a later run loaded other content from it");
    } else if (state == source::LastTaking::State::kOverwritten) {
      WarnLeft(context, file->location, rows->second, "the table has been overwritten since");
      context.rows_superseded += static_cast<int64_t>(rows->second.cardinality());
    } else {
      due[file->location] = {file, &run->intake.table, std::move(rows->second)};
    }
  }
  return due;
}

void RefuseChanged(SliceContext& context, const std::string& location, std::string_view how) {
  context.findings.Add(
      {.code = codes::kSourceChanged,
       .message = fmt::format("{} {} since its rows were quarantined", location, how),
       .hint =
           fmt::format("restore it, or name the files to replay with --source; to give its rows "
                       "up, run: lakepact table delete {} --where \"_source = '...'\"",
                       context.plan.quarantine.Name())});
}

// Where the rows were read: their files, or their table.
std::vector<std::string> Origins(SliceContext& context, const DueRows& due) {
  std::set<std::string> origins;
  for (const auto& [location, each] : due) {
    if (!each.table->location.empty()) {
      origins.insert(each.table->location);
    } else if (!location.starts_with('/') && io::RemoteScheme(location).empty()) {
      context.findings.Add(
          {.code = codes::kNotReplayed,
           .message = DescribeLeft(location, each.rows, "they came from a stream"),
           .hint = "for standard input, pipe in the same data and pass --source -; to replay the "
                   "rows of files, name those with --source"});
    } else if (context.fs.Stat(location)) {
      origins.insert(location);
    } else {
      RefuseChanged(context, location, "has been moved or removed");
    }
  }
  return {origins.begin(), origins.end()};
}

// Whether `file` is named like `taken` in another packing, and lies in the same partition.
bool IsNamedAsRepacked(const FoundFile& file, const source::TakenFile& taken) {
  const std::string location = LocationOf(file);
  return io::BaseName(location) != io::BaseName(taken.location) &&
         source::MayBeRepacked(location, taken.location) &&
         source::FolderColumns::Of(location).values ==
             source::FolderColumns::Of(taken.location).values;
}

// The rows of a file that was moved or packed become due under its new location.
void FollowMove(SliceContext& context, const FoundFile& file, DueRows& due) {
  const auto moved = std::ranges::find_if(due, [&](const DueRows::value_type& entry) {
    const source::TakenFile& taken = *entry.second.file;
    if (!IsNamedAsRepacked(file, taken)) {
      return IsCopyOf(context.fs, file, taken) && !context.fs.Stat(entry.first);
    }
    // In the same folder it can be no other file, so its content is checked as if it had stayed.
    return !context.fs.Stat(entry.first) &&
           (io::Parent(LocationOf(file)) == io::Parent(entry.first) ||
            source::Packings::Of(context.fs, file.path).Is(taken.digest));
  });
  if (moved == due.end()) return;
  context.intake.files.push_back(*moved->second.file);
  auto node = due.extract(moved);
  node.key() = LocationOf(file);
  due.insert(std::move(node));
}

// Whether the source `named`, which is a file, a folder or a pattern, would take in `location`.
bool WouldInclude(const std::string& named, const std::string& location) {
  std::string pattern = LocationOf(FoundFile{.path = named});
  if (pattern.ends_with('/')) pattern.pop_back();
  const int flags = FNM_LEADING_DIR | (pattern.contains("**") ? 0 : FNM_PATHNAME);
  if (const size_t any = pattern.find("**/"); any != pattern.npos) pattern.erase(any + 2, 1);
  return location.starts_with(pattern + '/') ||
         ::fnmatch(pattern.c_str(), location.c_str(), flags) == 0;
}

// Refuses a gone file that lay in one of the `sources`, or in one of the `folders` that their files
// have come from. The rows of other files are not asked for.
void RefuseGoneFiles(SliceContext& context, const std::vector<std::string>& sources,
                     const std::set<std::string>& folders, const DueRows& due) {
  for (const auto& [location, each] : due) {
    const bool is_file = each.table->location.empty() &&
                         (location.starts_with('/') || !io::RemoteScheme(location).empty());
    if (!is_file || context.fs.Stat(location)) continue;
    const auto includes = [&](const std::string& named) { return WouldInclude(named, location); };
    if (folders.contains(std::string(io::Parent(location))) ||
        std::ranges::any_of(sources, includes)) {
      RefuseChanged(context, location, "has been moved or removed");
    }
  }
}

Diagnostic SeveralSheets(const std::string& path) {
  return {.code = codes::kNotReplayed,
          .message = fmt::format("{} has quarantined rows of several sheets or members", path),
          .hint = "replay them one at a time, naming each with --sheet or --member"};
}

std::unique_ptr<source::Source> OpenDueFiles(SliceContext& context, InputChoice choice,
                                             const Quarantine& quarantine, DueRows& due,
                                             const std::set<std::string>& with_several_sheets) {
  std::set<std::string_view> loaded;
  for (const source::PastRun& run : context.checkpoint.runs) {
    for (const source::TakenFile& file : run.intake.files) loaded.insert(file.location);
  }
  std::vector<std::string> taken_at;
  std::set<std::string> left_folders;
  const std::vector<std::string> sources = std::exchange(choice.locations, {});
  for (const FoundFile& file : source::FindFiles(context.fs, sources)) {
    const std::string location = LocationOf(file);
    if (!loaded.contains(location)) FollowMove(context, file, due);
    if (due.contains(location)) {
      choice.locations.push_back(file.path);
      const std::string& origin = taken_at.emplace_back(due.at(location).file->location);
      if (with_several_sheets.contains(origin)) context.findings.Add(SeveralSheets(file.path));
      if (!file.named && io::Parent(origin) != io::Parent(location)) {
        left_folders.emplace(io::Parent(origin));
      }
    } else if (file.named && !loaded.contains(location)) {
      context.findings.Add({.code = codes::kSourceChanged,
                            .message = fmt::format("{} is not data that the table has loaded",
                                                   file.path == "-" ? "standard input" : file.path),
                            .hint = "a replay needs the very bytes whose rows were quarantined"});
    }
  }
  if (!context.findings.has_errors()) RefuseGoneFiles(context, sources, left_folders, due);
  const QuarantiningRuns runs = FindQuarantiningRuns(context.checkpoint, quarantine.rows, taken_at);
  RecallTextFlags(context, runs, choice.text);
  if (choice.locations.empty() || context.findings.has_errors()) return nullptr;
  const contract::Asset asset = DescribedForReplay(context.asset, choice, context.findings);
  auto source =
      OpenAsDeclared(context.fs, asset, choice.locations, choice.memory_limit, context.findings);
  if (!source) return nullptr;
  source->Fingerprint();
  const source::FileProgress progress = ProgressOf(context, asset);
  for (const source::Input& input : source->inputs()) {
    const source::TakenFile& taken = *due.at(LocationOf(input)).file;
    if (input.digest == taken.digest) continue;
    const FoundFile file{.path = input.path, .named = true};
    const bool is_repacked = progress.UnpacksAlike(file, taken) ||
                             (source::IsPacked(input.path) &&
                              source::Packings::Of(context.fs, input.path).Is(taken.digest));
    if (is_repacked || progress.CountEarlierRows(file, taken)) {
      // It has only grown, or been packed. Recorded as it was, it still has new rows for the next
      // load.
      source::TakenFile& again = context.intake.files.emplace_back(taken);
      again.location = LocationOf(input);
      again.numbering = input.numbering;
    } else {
      RefuseChanged(context, input.path, "has changed");
    }
  }
  if (!context.findings.has_errors()) {
    RequireSameRecords(context, {choice, *source, due, runs, quarantine.columns});
  }
  if (!context.findings.has_errors()) FindDecimalCommasForReplay(context, *source, taken_at);
  return source;
}

// How many rows the rules saw in the runs that first took these inputs; 0 if a record does not say.
int64_t CountRowsOfRuns(const SliceContext& context, const source::Source& source,
                        const DueRows& due) {
  std::set<std::string_view> locations;
  for (const source::Input& input : source.inputs()) {
    locations.insert(due.at(LocationOf(input)).file->location);
  }
  const auto is_replayed = [&](const source::TakenFile& file) {
    return locations.contains(file.location);
  };
  int64_t rows = 0;
  for (const source::PastRun& run : context.checkpoint.runs) {
    if (run.intake.is_replay() || std::ranges::none_of(run.intake.files, is_replayed)) continue;
    const std::optional<table::CommittedRun> record = context.journal->Find(run.run_id);
    const auto outcome = record ? pipeline::DescribeCommit(*record, 0).outcome : std::nullopt;
    if (!outcome) return 0;
    rows += outcome->rows_accepted + outcome->rows_quarantined;
  }
  return rows;
}

}  // namespace

std::unique_ptr<source::Source> OpenQuarantined(SliceContext& context, InputChoice choice) {
  Quarantine quarantine = ReadQuarantine(context.fs, context.plan.quarantine);
  FollowRenamedSources(context, choice.locations, quarantine);
  const Quarantined& by_run = quarantine.rows;
  const std::set<std::string> undecided = KeepSheetsToReplay(context, choice.text, by_run);
  Quarantined quarantined = by_run;
  RowOrigins origins(context.checkpoint, quarantined);
  DueRows due = FindDue(context, std::move(quarantined));
  if (choice.locations.empty()) choice.locations = Origins(context, due);
  RecallOperations(context, due);
  if (due.empty() || context.findings.has_errors()) return nullptr;
  auto table = source::OpenIfTable(context.fs, choice.locations, context.run.check.warehouse);
  if (table) {
    const std::vector<std::string> taken_at(std::from_range, std::views::keys(due));
    RecallTextFlags(context, FindQuarantiningRuns(context.checkpoint, by_run, taken_at),
                    choice.text);
  }
  auto source = table ? KeepDueFiles(context, std::move(table), due)
                      : OpenDueFiles(context, std::move(choice), quarantine, due, undecided);
  if (!source || context.findings.has_errors()) return nullptr;
  context.slice.traits.rows_of_whole = CountRowsOfRuns(context, *source, due);
  std::move(origins).PlanReplay(context, *source);
  LimitSplitRecords(context, *source, due, by_run, quarantine.repeats);
  std::vector<Roaring64Map> rows;
  for (const source::Input& input : source->inputs()) {
    // Several inputs of a table may share a location.
    rows.push_back(due.at(LocationOf(input)).rows);
  }
  return source::ChooseRows(std::move(source), std::move(rows));
}

}  // namespace lakepact::app
