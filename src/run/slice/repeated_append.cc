#include "run/slice/repeated_append.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "formats/input/fingerprint.h"
#include "lake/paimon/table/runs.h"
#include "run/plan/inputs.h"
#include "run/plan/strategy.h"
#include "run/slice/other_names.h"
#include "run/slice/skipped_marks.h"
#include "run/slice/table_increment.h"
#include "run/slice/taken_index.h"
#include "run/slice/unfinished_files.h"
#include "sinks/files/file_store.h"
#include "sources/chosen_rows.h"
#include "sources/files/files.h"
#include "sources/files/standard_input.h"
#include "sources/tables/table_formats.h"
#include "support/base/parallel.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using source::FoundFile;
using table::PastIntake;
using table::TakenFile;

// Thread-safe.
class TakenFiles {
 public:
  explicit TakenFiles(const table::IntakeHistory& history) {
    for (const PastIntake& run : history.runs) {
      if (run.intake.mode == table::Intake::Mode::kReplay) continue;
      for (const TakenFile& file : run.intake.files) {
        runs_[{file.location, file.digest}] = &run;
        sizes_.emplace(file.location, file.listed_size());
        last_[file.location] = &file;
      }
    }
  }

  // The last run that took these bytes from this place.
  const PastIntake* Find(std::string_view location, std::string_view digest) const {
    const auto found = runs_.find({location, digest});
    return found == runs_.end() ? nullptr : found->second;
  }

  // What was last taken from this place; null if nothing was.
  const TakenFile* Last(std::string_view location) const {
    const auto found = last_.find(location);
    return found == last_.end() ? nullptr : found->second;
  }

  bool Has(FileSystem& fs, const FoundFile& file) const {
    const std::string location = LocationOf(file);
    if (source::IsStandardInput(file.path)) {
      return Find(location, source::StandardInput().digest) != nullptr;
    }
    return sizes_.contains({location, file.size}) &&
           Find(location, source::DigestFile(*fs.Open(file.path))) != nullptr;
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, const PastIntake*> runs_;
  std::set<std::pair<std::string_view, int64_t>> sizes_;
  std::map<std::string_view, const TakenFile*> last_;
};

table::IntakeHistory ReadFileHistory(const std::string& path) {
  table::IntakeHistory history;
  for (const table::CommittedRun& run : sink::ReadFileRuns(path)) {
    history.snapshot_id = run.snapshot_id;
    if (auto past = table::IntakeOf(run)) history.runs.push_back(*std::move(past));
  }
  return history;
}

// Leaves out the runs whose rows an overwrite of the whole target has replaced.
void ReadEarlierAppends(IntakeContext& context) {
  const sink::Destination& target = context.plan.target;
  table::IntakeHistory& history = context.history;
  history = target.is_table() ? table::ReadIntakeHistory(StoreAt(context.fs, target.table))
                              : ReadFileHistory(target.path);
  const auto since = std::ranges::find_last_if(
      history.runs, [](const PastIntake& run) { return run.intake.replaces_all; });
  if (!since.empty()) history.runs.erase(history.runs.begin(), since.begin());
}

// Most appends bring new files alone, and need to know of no run.
void ReadHistoryOf(const std::vector<FoundFile>& files, IntakeContext& context) {
  if (context.plan.target.is_table()) {
    const paimon::Store store = StoreAt(context.fs, context.plan.target.table);
    context.history.snapshot_id = store.LatestSnapshotId().value_or(0);
    if (!MayHaveTaken(store, context.history.snapshot_id, files)) return;
  }
  ReadEarlierAppends(context);
}

const PastIntake* LastRunFrom(const table::IntakeHistory& history, const std::string& table) {
  const std::string location = EscapeInvalidUtf8(table);
  for (const PastIntake& run : std::views::reverse(history.runs)) {
    if (run.intake.table.location == location) return &run;
  }
  return nullptr;
}

std::unique_ptr<source::Source> OpenUntakenRows(IntakeContext& context,
                                                std::unique_ptr<source::TableSource> table) {
  ReadEarlierAppends(context);
  RecogniseTable(context, *table);
  context.intake.table = table->version();
  if (LastRunFrom(context.history, table->version().location) != nullptr) {
    return KeepNewRows(context, std::move(table));
  }
  context.intake.whole_table = true;
  table->SortByArrival();
  return table;
}

// Notes how many rows were taken of a file that has grown.
void NoteGrowth(IntakeContext& context, const FileProgress& progress, const FoundFile& file,
                const TakenFile& taken) {
  if (const std::optional<int64_t> rows = progress.CountEarlierRows(file, taken)) {
    if (*rows > 0) context.earlier_rows.emplace(LocationOf(file), *rows);
    return;
  }
  context.findings.Add(
      {.code = codes::kSourceChanged,
       .message = fmt::format("{} was loaded while it ended inside a record, which has grown since",
                              file.path),
       .hint = "delete the rows that came from it, and append it again with a new --run-id"});
}

// Has the history list a file under the name that it has now, where a run took it under another.
void AddOtherNames(IntakeContext& context, const FileProgress& progress,
                   const std::vector<FoundFile>& files) {
  std::vector<PastIntake>& runs = context.history.runs;
  const OtherNames names(context.fs, context.history, progress, files);
  const TakenFiles taken(context.history);
  std::vector<std::pair<ptrdiff_t, TakenFile>> renamed;
  for (const FoundFile& file : files) {
    const std::optional<OtherNames::Match> match = names.Find(file);
    if (!match) continue;
    const std::string location = LocationOf(file);
    if (match->content == OtherNames::Content::kSame) {
      renamed.emplace_back(match->run - runs.data(),
                           TakenFile{.location = location,
                                     .size = file.size,
                                     .digest = source::DigestFile(*context.fs.Open(file.path))});
    } else if (match->content == OtherNames::Content::kGrown) {
      NoteGrowth(context, progress, file, *match->taken);
    } else if (taken.Last(location) == nullptr) {
      context.findings.Add(MayBeUnpacked(file, *match->taken));
    }
  }
  for (auto& [run, entry] : renamed) runs[run].intake.files.push_back(std::move(entry));
}

std::unique_ptr<source::Source> WithoutEarlierRows(IntakeContext& context,
                                                   std::unique_ptr<source::Source> source) {
  if (!source || context.earlier_rows.empty()) return source;
  std::vector<int64_t> counts;
  counts.reserve(source->inputs().size());
  for (const source::Input& input : source->inputs()) {
    const auto rows = context.earlier_rows.find(LocationOf(input));
    counts.push_back(rows == context.earlier_rows.end() ? 0 : rows->second);
    if (counts.back() == 0) continue;
    context.findings.Add(
        {.code = codes::kAlreadyLoaded,
         .severity = Severity::kInfo,
         .message = fmt::format("{} has grown, so only its rows after row {} are appended",
                                input.path, counts.back()),
         .hint = "to append all of it again, pass a new --run-id"});
  }
  FindDecimalCommasInEarlierRows(context, *source);
  return source::SkipFirstRows(std::move(source), counts);
}

// The chosen locations as they are, unless only some of their files were taken.
std::vector<std::string> UntakenPaths(IntakeContext& context, const InputChoice& choice) {
  const std::vector<std::string>& locations = choice.locations;
  const bool is_inline = context.asset.text_format.data.node.has_value() &&
                         context.run.check.sources.empty() && context.run.check.server.empty();
  if (is_inline) {
    ReadEarlierAppends(context);
    return locations;
  }
  const std::vector<FoundFile> files = source::FindFiles(context.fs, locations);
  ReadHistoryOf(files, context);
  if (context.history.runs.empty()) return locations;
  const FileProgress progress(context.fs, context.asset, choice);
  AddOtherNames(context, progress, files);
  const TakenFiles taken(context.history);
  std::vector<char> is_taken(files.size());
  ParallelFor(files.size(),
              [&](size_t i) { is_taken[i] = static_cast<char>(taken.Has(context.fs, files[i])); });
  std::vector<FoundFile> untaken;
  for (size_t i = 0; i < files.size(); ++i) {
    if (is_taken[i] == 0) untaken.push_back(files[i]);
  }
  for (const FoundFile& file : untaken) {
    const TakenFile* const last = taken.Last(LocationOf(file));
    if (last != nullptr && progress.HasGrown(file, *last))
      NoteGrowth(context, progress, file, *last);
  }
  const size_t count = files.size() - untaken.size();
  if (count == 0) return locations;
  Diagnostics skipped;
  std::vector<std::string> paths = source::PathsOfKnownFormat(context.fs, untaken, skipped);
  if (paths.empty()) return locations;
  for (const Diagnostic& finding : skipped.all()) context.findings.Add(finding);
  context.findings.Add(
      {.code = codes::kAlreadyLoaded,
       .severity = Severity::kInfo,
       .message = fmt::format("{} of the files {} loaded before, and {} left out", count,
                              count == 1 ? "was" : "were", count == 1 ? "is" : "are"),
       .hint = "to append all of them again, pass a new --run-id"});
  return paths;
}

const PastIntake* LastRunIfAllTaken(const IntakeContext& context) {
  const table::Intake& intake = context.intake;
  if (!intake.table.location.empty()) {
    return intake.files.empty() ? LastRunFrom(context.history, intake.table.location) : nullptr;
  }
  const TakenFiles taken(context.history);
  const PastIntake* last = nullptr;
  for (const TakenFile& file : intake.files) {
    const PastIntake* const run = taken.Find(file.location, file.digest);
    if (run == nullptr) return nullptr;
    if (last == nullptr || run->snapshot_id > last->snapshot_id) last = run;
  }
  return last;
}

// An id that has committed since the history was read is that of a racing run, and is shared.
bool IsSpent(const IntakeContext& context, const sink::Destination& target, const std::string& id) {
  const int64_t seen = context.history.snapshot_id;
  if (!target.is_table()) {
    return std::ranges::any_of(sink::ReadFileRuns(target.path), [&](const auto& earlier) {
      return earlier.run.id == id && earlier.snapshot_id <= seen;
    });
  }
  const paimon::Store store = StoreAt(context.fs, target.table);
  const std::optional<table::CommittedRun> earlier = table::RunLog(store).Find(id);
  // Java rolls back by deleting snapshots.
  return earlier &&
         (earlier->snapshot_id <= seen || earlier->snapshot_id > store.LatestSnapshotId());
}

}  // namespace

std::unique_ptr<source::Source> OpenUntaken(IntakeContext& context, const InputChoice& choice,
                                            const OpenPaths& open_files) {
  auto table = source::OpenIfTable(context.fs, choice.locations, context.run.check.warehouse);
  auto source = table ? OpenUntakenRows(context, std::move(table))
                      : WithoutEarlierRows(context, open_files(UntakenPaths(context, choice)));
  // What the run takes depends on the history, and this mode has its commit check that.
  context.intake.mode = table::Intake::Mode::kIncremental;
  context.intake.seen_snapshot_id = context.history.snapshot_id;
  return source;
}

const PastIntake* FindRepeatedRun(IntakeContext& context, const sink::Destination& target) {
  const PastIntake* const run = LastRunIfAllTaken(context);
  if (run == nullptr) return nullptr;
  context.findings.Add(
      {.code = codes::kAlreadyLoaded,
       .severity = Severity::kInfo,
       .message = fmt::format("all of this input is already committed to {}", target.Name()),
       .hint = "to append it again, pass a new --run-id"});
  return run;
}

std::string DeriveAppendId(const IntakeContext& context, const sink::Destination& target,
                           std::string_view settings) {
  std::vector<std::string> digests = {source::DigestText(target.Name()),
                                      source::DigestText(settings)};
  for (const TakenFile& file : context.intake.files) {
    digests.push_back(source::DigestText(file.location + file.digest));
  }
  const std::string first = "append-" + source::CombineDigests(std::move(digests));
  std::string id = first;
  for (int number = 2; IsSpent(context, target, id); ++number) {
    id = fmt::format("{}-{}", first, number);
  }
  return id;
}

std::function<void()> CheckOfRacingRuns(const IntakeContext& context, const std::string& path) {
  return [path, seen = context.history.snapshot_id, ours = context.intake.files] {
    table::IntakeHistory later = ReadFileHistory(path);
    std::erase_if(later.runs, [&](const PastIntake& run) { return run.snapshot_id <= seen; });
    const TakenFiles taken(later);
    for (const TakenFile& file : ours) {
      const PastIntake* const run = taken.Find(file.location, file.digest);
      if (run == nullptr) continue;
      throw Error(codes::kConflict,
                  fmt::format("the run \"{}\" has just loaded some of the same input", run->run_id),
                  "run again to load what is left");
    }
  };
}

}  // namespace lakepact::app
