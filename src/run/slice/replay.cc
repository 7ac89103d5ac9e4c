// Reads quarantined rows again from their sources.
//
// Only the newest run that took a file counts. A replay takes the file too, and quarantines under
// its own id whatever still fails, so no row is due twice.

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <map>
#include <mutex>
#include <ranges>
#include <roaring/roaring64map.hh>
#include <set>

#include "lake/scan/table_scan.h"
#include "run/plan/inputs.h"
#include "run/plan/text_source.h"
#include "run/slice/intake_parts.h"
#include "run/slice/read_settings.h"
#include "run/slice/replaced_rows.h"
#include "run/slice/same_records.h"
#include "run/slice/skipped_marks.h"
#include "run/slice/split_records.h"
#include "run/slice/table_increment.h"
#include "run/slice/unfinished_files.h"
#include "sources/chosen_rows.h"
#include "sources/tables/table_formats.h"
#include "support/columnar/select.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using roaring::Roaring64Map;
using source::FoundFile;

// A step may make several rows of one record. `repeats` gets its number for each but the first.
Quarantined ReadQuarantine(const paimon::Store& store, RepeatedRecords& repeats) {
  Quarantined found;
  if (!store.LatestSnapshotId()) return found;
  const scan::TableScan table = scan::TableScan::Open(store);
  scan::ScanOptions options;
  for (const char* const name : {"_run_id", "_source", "_row"}) {
    const auto field = paimon::FindField(table.schema().fields, name);
    if (!field) {
      throw Error(codes::kCorrupt, fmt::format("{} has no column {}", store.root(), name));
    }
    options.fields.push_back(table.schema().fields[*field]);
  }
  std::mutex mutex;
  table.Start(std::move(options)).ForEach([&](const scan::ScanBatch& read) {
    const arrow::RecordBatch& rows = *read.batch.rows;
    const columnar::ValueBytes runs(*rows.column(0));
    const columnar::ValueBytes sources(*rows.column(1));
    const auto numbers = std::static_pointer_cast<arrow::Int64Array>(rows.column(2));
    const std::scoped_lock lock(mutex);
    Roaring64Map* set = nullptr;
    for (int32_t i = 0; i < rows.num_rows(); ++i) {
      if (i == 0 || runs[i] != runs[i - 1] || sources[i] != sources[i - 1]) {
        set = &found[{std::string(runs[i]), std::string(sources[i])}];
      }
      const auto number = static_cast<uint64_t>(numbers->Value(i));
      if (set->addChecked(number)) continue;
      repeats[{std::string(runs[i]), std::string(sources[i])}].push_back(number);
    }
  });
  return found;
}

void WarnLeft(IntakeContext& context, const std::string& location, const Roaring64Map& rows,
              std::string_view reason, std::string hint = "") {
  context.findings.Add({.code = codes::kNotReplayed,
                        .severity = Severity::kWarning,
                        .message = fmt::format(
                            "{} quarantined row{} of {} cannot be replayed: {}", rows.cardinality(),
                            rows.cardinality() == 1 ? "" : "s", location, reason),
                        .hint = std::move(hint)});
}

DueRows FindDue(IntakeContext& context, Quarantined quarantined) {
  DueRows due;
  std::map<std::string_view, std::string_view> newest_digests;
  std::set<std::pair<std::string_view, std::string_view>> contents;
  std::set<std::string_view> tables_taken_whole;
  bool replaced = false;
  for (const table::PastIntake& run : std::views::reverse(context.history.runs)) {
    const table::Intake& intake = run.intake;
    if (tables_taken_whole.contains(intake.table.location)) continue;
    for (const table::TakenFile& file : intake.files) {
      const auto [newest, is_newest] = newest_digests.emplace(file.location, file.digest);
      const bool was_taken_again = !contents.emplace(file.location, file.digest).second;
      const auto rows = quarantined.find({run.run_id, file.location});
      if (rows == quarantined.end() || was_taken_again || !context.Admits(file.location)) continue;
      if (newest->second != file.digest) {
        WarnLeft(context, file.location, rows->second, "a later run loaded other content from it");
      } else if (is_newest && replaced) {
        WarnLeft(context, file.location, rows->second, "the table has been overwritten since");
        context.rows_superseded += static_cast<int64_t>(rows->second.cardinality());
      } else if (is_newest) {
        due[file.location] = {&file, &intake.table, std::move(rows->second)};
      }
    }
    if (intake.whole_table) tables_taken_whole.insert(intake.table.location);
    replaced = replaced || intake.replaces_all;
  }
  return due;
}

void RefuseChanged(IntakeContext& context, const std::string& location, std::string_view how) {
  context.findings.Add(
      {.code = codes::kSourceChanged,
       .message = fmt::format("{} {} since its rows were quarantined", location, how),
       .hint = "restore it, or name the sources to replay with --source"});
}

// Where the rows were read: their files, or their table.
std::vector<std::string> Origins(IntakeContext& context, const DueRows& due) {
  std::set<std::string> origins;
  for (const auto& [location, each] : due) {
    if (!each.table->location.empty()) {
      origins.insert(each.table->location);
    } else if (!location.starts_with('/') && io::RemoteScheme(location).empty()) {
      WarnLeft(context, location, each.rows, "they came from a stream",
               "for standard input, pipe in the same data and pass --source -");
    } else if (context.fs.Stat(location)) {
      origins.insert(location);
    } else {
      RefuseChanged(context, location, "has been moved or removed");
    }
  }
  return {origins.begin(), origins.end()};
}

// The rows of a file that was moved become due under its new location.
void FollowMove(IntakeContext& context, const FoundFile& file, DueRows& due) {
  const auto moved = std::ranges::find_if(due, [&](const DueRows::value_type& entry) {
    return IsCopyOf(context.fs, file, *entry.second.file) && !context.fs.Stat(entry.first);
  });
  if (moved == due.end()) return;
  context.intake.files.push_back(*moved->second.file);
  auto node = due.extract(moved);
  node.key() = LocationOf(file);
  due.insert(std::move(node));
}

std::unique_ptr<source::Source> OpenDueFiles(IntakeContext& context, InputChoice choice,
                                             const Quarantined& by_run, DueRows& due) {
  std::set<std::string_view> loaded;
  for (const table::PastIntake& run : context.history.runs) {
    for (const table::TakenFile& file : run.intake.files) loaded.insert(file.location);
  }
  std::vector<std::string> taken_at;
  for (const FoundFile& file : source::FindFiles(context.fs, std::exchange(choice.locations, {}))) {
    const std::string location = LocationOf(file);
    if (!loaded.contains(location)) FollowMove(context, file, due);
    if (due.contains(location)) {
      choice.locations.push_back(file.path);
      taken_at.push_back(due.at(location).file->location);
    } else if (file.named && !loaded.contains(location)) {
      context.findings.Add({.code = codes::kSourceChanged,
                            .message = fmt::format("{} is not data that the table has loaded",
                                                   file.path == "-" ? "standard input" : file.path),
                            .hint = "a replay needs the very bytes whose rows were quarantined"});
    }
  }
  const QuarantiningRuns runs = FindQuarantiningRuns(context.history, by_run, taken_at);
  RecallTextFlags(context, runs, choice.text);
  if (choice.locations.empty() || context.findings.has_errors()) return nullptr;
  const contract::Asset asset = DescribedForReplay(context.asset, choice, context.findings);
  auto source =
      OpenAsDeclared(context.fs, asset, choice.locations, choice.memory_limit, context.findings);
  if (!source) return nullptr;
  source->Fingerprint();
  const FileProgress progress(context.fs, asset, {});
  for (const source::Input& input : source->inputs()) {
    const table::TakenFile& taken = *due.at(LocationOf(input)).file;
    if (input.digest == taken.digest) continue;
    if (progress.CountEarlierRows({.path = input.path, .named = true}, taken)) {
      // It has only grown. Recorded as it was, it still has new rows for the next load.
      context.intake.files.emplace_back(taken).location = LocationOf(input);
    } else {
      RefuseChanged(context, input.path, "has changed");
    }
  }
  if (!context.findings.has_errors()) RequireSameRecords(context, choice, *source, due, runs);
  if (!context.findings.has_errors()) FindDecimalCommas(context, *source);
  return source;
}

}  // namespace

std::unique_ptr<source::Source> OpenQuarantined(IntakeContext& context,
                                                const paimon::Store& quarantine,
                                                InputChoice choice) {
  RepeatedRecords repeats;
  const Quarantined by_run = ReadQuarantine(quarantine, repeats);
  Quarantined quarantined = by_run;
  RowOrigins origins(context.history, quarantined);
  DueRows due = FindDue(context, std::move(quarantined));
  if (choice.locations.empty()) choice.locations = Origins(context, due);
  RecallOperations(context, due);
  if (due.empty() || context.findings.has_errors()) return nullptr;
  auto table = source::OpenIfTable(context.fs, choice.locations, context.run.check.warehouse);
  if (table) {
    const std::vector<std::string> taken_at(std::from_range, std::views::keys(due));
    RecallTextFlags(context, FindQuarantiningRuns(context.history, by_run, taken_at), choice.text);
  }
  auto source = table ? KeepDueFiles(context, std::move(table), due)
                      : OpenDueFiles(context, std::move(choice), by_run, due);
  if (!source || context.findings.has_errors()) return nullptr;
  std::move(origins).PlanReplay(context, *source);
  LimitSplitRecords(context, *source, due, by_run, repeats);
  std::vector<Roaring64Map> rows;
  for (const source::Input& input : source->inputs()) {
    // Several inputs of a table may share a location.
    rows.push_back(due.at(LocationOf(input)).rows);
  }
  return source::ChooseRows(std::move(source), std::move(rows));
}

}  // namespace lakepact::app
