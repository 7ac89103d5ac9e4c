#include "run/slice/repeated_append.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/plan/inputs.h"
#include "run/slice/decimal_commas.h"
#include "run/slice/other_sheets.h"
#include "run/slice/recall.h"
#include "run/slice/table_increment.h"
#include "sources/chosen_rows.h"
#include "sources/files/files.h"
#include "sources/files/other_names.h"
#include "sources/files/standard_input.h"
#include "sources/files/unfinished_files.h"
#include "sources/tables/table_formats.h"
#include "support/base/parallel.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using source::FileProgress;
using source::FoundFile;
using source::OtherNames;
using source::PastRun;
using source::TakenFile;

using Locations = std::set<std::string>;

Locations LocationsOf(const std::vector<FoundFile>& files) {
  Locations locations;
  for (const FoundFile& file : files) locations.insert(LocationOf(file));
  return locations;
}

// Thread-safe.
class TakenFiles {
 public:
  // It knows only the locations that `asked` has.
  TakenFiles(const source::Checkpoint& checkpoint, const Locations& asked) {
    for (const PastRun& run : checkpoint.runs) {
      if (run.intake.is_replay()) continue;
      for (const TakenFile& file : run.intake.files) {
        if (!asked.contains(file.location)) continue;
        runs_[{file.location, file.digest}] = &run;
        sizes_.emplace(file.location, file.listed_size());
        last_[file.location] = &file;
      }
    }
  }

  // The last run that took these bytes from this place.
  const PastRun* Find(std::string_view location, std::string_view digest) const {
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
  std::map<std::pair<std::string_view, std::string_view>, const PastRun*> runs_;
  std::set<std::pair<std::string_view, int64_t>> sizes_;
  std::map<std::string_view, const TakenFile*> last_;
};

const PastRun* LastRunFrom(const source::Checkpoint& checkpoint, const std::string& table) {
  const std::string location = EscapeInvalidUtf8(table);
  for (const PastRun& run : std::views::reverse(checkpoint.runs)) {
    if (run.intake.table.location == location) return &run;
  }
  return nullptr;
}

std::unique_ptr<source::Source> OpenUntakenRows(SliceContext& context,
                                                std::unique_ptr<source::TableSource> table) {
  RecallRunsOf(context, table->version());
  context.intake.table = table->version();
  if (LastRunFrom(context.checkpoint, table->version().location) != nullptr) {
    return KeepNewRows(context, std::move(table));
  }
  context.intake.whole_table = true;
  table->SortByArrival();
  return table;
}

// Notes how many rows were taken of a file that has grown.
void NoteGrowth(SliceContext& context, const FileProgress& progress, const FoundFile& file,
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

// Where a run took one of `files` under another name, adds it to that run under its present name.
void AddOtherNames(SliceContext& context, const FileProgress& progress,
                   const std::vector<FoundFile>& files) {
  std::vector<PastRun>& runs = context.checkpoint.runs;
  const OtherNames names(context.fs, context.checkpoint, progress, files);
  const TakenFiles taken(context.checkpoint, LocationsOf(files));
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
    } else if (match->content == OtherNames::Content::kUnknown && taken.Last(location) == nullptr) {
      context.findings.Add(MayBeUnpacked(file, *match->taken));
    }
  }
  for (auto& [run, entry] : renamed) runs[run].intake.files.push_back(std::move(entry));
}

std::unique_ptr<source::Source> WithoutEarlierRows(SliceContext& context,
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

// The paths of the files that are left to append. If none or all of the files were taken, these are
// simply the chosen locations.
std::vector<std::string> UntakenPaths(SliceContext& context, const InputChoice& choice) {
  const std::vector<std::string>& locations = choice.locations;
  const bool is_inline = context.asset.text_format.data.node.has_value() &&
                         context.run.check.sources.empty() && context.run.check.server.empty();
  if (is_inline) RecallAllRuns(context);
  if (is_inline || context.checkpoint.runs.empty()) return locations;
  const std::vector<FoundFile> files = source::FindFiles(context.fs, locations);
  RecallRunsOf(context, files);
  ForgetOtherSheets(context, files);
  const FileProgress progress = ProgressOf(context, context.plan.described);
  AddOtherNames(context, progress, files);
  const TakenFiles taken(context.checkpoint, LocationsOf(files));
  std::vector<char> is_taken(files.size());
  ParallelFor(files.size(),
              [&](size_t i) { is_taken[i] = static_cast<char>(taken.Has(context.fs, files[i])); });
  std::vector<FoundFile> untaken;
  std::vector<FoundFile> earlier;
  for (size_t i = 0; i < files.size(); ++i)
    (is_taken[i] == 0 ? untaken : earlier).push_back(files[i]);
  for (const FoundFile& file : untaken) {
    const TakenFile* const last = taken.Last(LocationOf(file));
    if (last != nullptr && progress.HasGrown(file, *last))
      NoteGrowth(context, progress, file, *last);
  }
  const size_t count = earlier.size();
  if (count == 0) return locations;
  Diagnostics skipped;
  std::vector<std::string> paths = source::PathsOfKnownFormat(context.fs, untaken, skipped);
  if (paths.empty()) {
    // The run is a repeat. It opens its files to say so, but an old one may lack its sheet.
    paths = PathsWithNamedSheet(context, earlier);
    return paths.empty() || paths.size() == count ? locations : paths;
  }
  for (const Diagnostic& finding : skipped.all()) context.findings.Add(finding);
  context.findings.Add(
      {.code = codes::kAlreadyLoaded,
       .severity = Severity::kInfo,
       .message = fmt::format("{} of the files {} loaded before, and {} left out", count,
                              count == 1 ? "was" : "were", count == 1 ? "is" : "are"),
       .hint = "to append all of them again, pass a new --run-id"});
  return paths;
}

const PastRun* LastRunIfAllTaken(const SliceContext& context) {
  const source::Intake& intake = context.intake;
  if (intake.reads_table()) {
    return intake.files.empty() ? LastRunFrom(context.checkpoint, intake.table.location) : nullptr;
  }
  const TakenFiles taken(
      context.checkpoint,
      {std::from_range, std::views::transform(intake.files, &TakenFile::location)});
  const PastRun* last = nullptr;
  for (const TakenFile& file : intake.files) {
    const PastRun* const run = taken.Find(file.location, file.digest);
    if (run == nullptr) return nullptr;
    if (last == nullptr || run->snapshot_id > last->snapshot_id) last = run;
  }
  return last;
}

}  // namespace

std::unique_ptr<source::Source> OpenUntaken(SliceContext& context, const InputChoice& choice,
                                            const OpenPaths& open_files) {
  auto table = context.source_connector.decodes
                   ? nullptr
                   : source::OpenIfTable(context.fs, choice.locations, context.run.check.warehouse);
  source::ForgetReplacedRuns(context.checkpoint);
  return table ? OpenUntakenRows(context, std::move(table))
               : WithoutEarlierRows(context, open_files(UntakenPaths(context, choice)));
}

const PastRun* FindRepeatedRun(SliceContext& context, const sink::Destination& target) {
  const PastRun* const run = LastRunIfAllTaken(context);
  if (run == nullptr) return nullptr;
  context.findings.Add(
      {.code = codes::kAlreadyLoaded,
       .severity = Severity::kInfo,
       .message = fmt::format("all of this input is already committed to {}", target.Name()),
       .hint = "to append it again, pass a new --run-id"});
  return run;
}

std::string DeriveAppendId(const SliceContext& context, const sink::Destination& target,
                           std::string_view settings) {
  std::vector<std::string> digests = DigestsOfIntake(context);
  digests.push_back(source::DigestText(target.Name()));
  digests.push_back(source::DigestText(settings));
  const std::string first = "append-" + source::CombineDigests(std::move(digests));
  std::string id = first;
  for (int number = 2; source::IsSpentId(*context.journal, id, context.checkpoint.commit);
       ++number) {
    id = fmt::format("{}-{}", first, number);
  }
  return id;
}

}  // namespace lakepact::app
