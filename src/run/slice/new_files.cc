// Chooses the part of a source that its table has not taken.

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "run/plan/inputs.h"
#include "run/slice/context.h"
#include "run/slice/decimal_commas.h"
#include "run/slice/deleted_rows.h"
#include "run/slice/other_sheets.h"
#include "run/slice/portion.h"
#include "run/slice/read_settings.h"
#include "run/slice/rebuild.h"
#include "run/slice/recall.h"
#include "run/slice/table_increment.h"
#include "sources/chosen_rows.h"
#include "sources/files/files.h"
#include "sources/files/loaded_files.h"
#include "sources/files/other_names.h"
#include "sources/files/packing.h"
#include "sources/files/standard_input.h"
#include "sources/files/unfinished_files.h"
#include "sources/tables/table_formats.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using source::Candidate;
using source::FileProgress;
using source::FoundFile;
using source::TakenFile;
using State = Candidate::State;

std::vector<Candidate> FindCandidates(SliceContext& context, const FileProgress& progress) {
  std::vector<FoundFile> files =
      FindFiles(context.fs, context.plan.choice.locations,
                context.run.following != nullptr ? source::IfNone::kAwait : source::IfNone::kAllow);
  std::erase_if(files, [&](const FoundFile& file) { return !context.Admits(LocationOf(file)); });
  RecallRunsOf(context, files);
  ForgetOtherSheets(context, files);
  std::vector<Candidate> candidates = source::CompareWithLoaded(
      context.fs, context.checkpoint, context.strategy == Strategy::kAppend, progress, files);
  for (const Candidate& each : candidates) {
    if (each.state == State::kDoubtful) context.findings.Add(MayBeUnpacked(each.file, *each.taken));
  }
  // An overwrite that begins again (see `Rebuild`) ignores the files that have arrived since its
  // first attempt.
  const std::set<std::string>& new_files = context.notes.rebuild.new_files;
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.state == State::kNew && !new_files.empty() && !new_files.contains(each.location);
  });
  return candidates;
}

// Leaves out each file that is still being written, and the due files after it, since a merge here
// or downstream may depend on their order. If one of an overwrite's earlier files is being
// rewritten, all its due files wait, since it cannot rebuild a partition without that file.
void LeaveUnfinished(SliceContext& context, std::vector<Candidate>& candidates) {
  bool holds_later = context.strategy == Strategy::kOverwrite &&
                     std::ranges::any_of(candidates, [](const Candidate& each) {
                       return each.is_being_written && each.state == State::kChanged;
                     });
  std::vector<Candidate> ready;
  for (Candidate& each : candidates) {
    if (each.is_being_written) {
      holds_later = true;
      context.findings.Add(
          {.code = codes::kFileUnfinished,
           .severity = Severity::kInfo,
           .message = fmt::format("{} seems to be still being written, so it and the files after "
                                  "it wait for the next run",
                                  each.file.path),
           .hint = "a file is loaded once it ends with a whole record, or is closed and has not "
                   "changed for a minute"});
    } else if (!holds_later || !each.is_due()) {
      ready.push_back(std::move(each));
      continue;
    }
    context.NoteInputSince(each.file.modified_ms);
  }
  candidates = std::move(ready);
}

void LeaveOtherFiles(SliceContext& context, std::vector<Candidate>& candidates) {
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.is_due() &&
           source::PathsOfKnownFormat(context.fs, {each.file}, context.findings).empty();
  });
}

// Earlier versions remembered only the stored bytes of a file, and packing it anew changes them
// all.
Diagnostic CannotAppend(const Candidate& changed) {
  const bool was_packed = source::IsPacked(changed.taken->location)
                              ? changed.taken->unpacked.empty()
                              : formats::IsNamedLikeArchive(changed.file.path);
  return {.code = codes::kSourceChanged,
          .message = fmt::format(
              "{} has changed since it was loaded{}, and {}", changed.file.path,
              changed.location == changed.taken->location ? "" : " as " + changed.taken->location,
              was_packed ? "it is packed, so nothing tells which of its rows are new"
                         : "not only by gaining rows"),
          .hint =
              "restore it or move it away, and deliver any new rows in a file of their own; to "
              "append all its rows again, the loaded ones too, name it with --source and pass "
              "--load-mode full"};
}

// A file that has only grown gives its new rows. Any other change would repeat rows in an append.
void FindNewRows(SliceContext& context, const FileProgress& progress, const Candidate& changed) {
  if (const auto rows = progress.CountEarlierRows(changed.file, *changed.taken)) {
    if (*rows > 0) context.earlier_rows[changed.location] = *rows;
  } else if (context.strategy == Strategy::kAppend) {
    context.findings.Add(CannotAppend(changed));
  }
}

std::vector<const TakenFile*> TakenAs(const Candidate& loaded) {
  return loaded.regrouped.empty() ? std::vector{loaded.taken} : loaded.regrouped;
}

// An overwrite must not read rows both from a loaded file and from its copy in another packing.
void LeaveCopies(SliceContext& context, const FileProgress& progress,
                 std::vector<Candidate>& candidates) {
  std::map<std::string, const Candidate*> listed;
  for (const Candidate& each : candidates) listed[each.location] = &each;
  const auto is_in_place = [&](const TakenFile* taken) {
    const auto found = listed.find(taken->location);
    if (found == listed.end()) return false;
    const Candidate& own = *found->second;
    return (!own.is_due() && own.taken->digest == taken->digest) ||
           progress.HasGrown(own.file, *taken);
  };
  std::set<std::string> copies;
  for (const Candidate& each : candidates) {
    if (each.is_due() || each.location == each.taken->location) continue;
    const std::vector<const TakenFile*> originals = TakenAs(each);
    const auto original = std::ranges::find_if(originals, is_in_place);
    if (original == originals.end()) continue;
    copies.insert(each.location);
    if (!std::ranges::all_of(originals, is_in_place)) {
      context.findings.Add(
          {.code = codes::kSourceChanged,
           .message = fmt::format("{} holds {} among other files, so an overwrite would read its "
                                  "rows twice",
                                  each.file.path, (*original)->location),
           .hint = "remove the files that the archive holds, or unpack it and move it away"});
    }
  }
  std::erase_if(candidates, [&](const Candidate& each) { return copies.contains(each.location); });
}

// Keeps the loaded files that have rows in the partitions which the run is known to replace.
void KeepFilesToRebuild(SliceContext& context, std::vector<Candidate>& candidates) {
  std::map<std::string, std::string> loaded;
  std::set<std::string> changed;
  for (const Candidate& each : candidates) {
    if (each.state == State::kLoaded) {
      // A regrouped file has other partitions and row numbers than any file that was taken.
      loaded[each.location] = each.regrouped.empty() ? each.taken->location : each.location;
    }
    if (each.state == State::kChanged) changed.insert({each.location, each.taken->location});
  }
  PlanRebuild(context, loaded, changed);
  std::erase_if(candidates, [&](const Candidate& each) {
    return !each.is_due() && !context.intake.reread.contains(each.location);
  });
}

// The loaded files whose earlier rows the run reads again: those that are unchanged or have only
// grown. A file that has been rewritten counts as a new delivery, whatever rows it has.
std::vector<const TakenFile*> FilesReadAgain(const std::vector<Candidate>& chosen,
                                             const FileProgress& progress) {
  std::vector<const TakenFile*> files;
  for (const Candidate& each : chosen) {
    if (each.state == State::kLoaded ||
        (each.state == State::kChanged && progress.HasGrown(each.file, *each.taken))) {
      files.append_range(TakenAs(each));
    }
  }
  return files;
}

// An object that is decompressed by its Content-Encoding is not as long as it is listed.
bool HasChanged(FileSystem& fs, const FoundFile& listed, const source::Input& opened) {
  if (opened.size == listed.size || source::IsStandardInput(listed.path)) return false;
  return io::RemoteScheme(listed.path).empty() ||
         fs.Stat(listed.path).value_or(FileInfo()).size != listed.size;
}

std::unique_ptr<source::Source> OpenCandidates(SliceContext& context,
                                               const std::vector<Candidate>& chosen) {
  std::vector<std::string> paths;
  paths.reserve(chosen.size());
  for (const Candidate& each : chosen) paths.push_back(each.file.path);
  auto source = OpenChosenFiles(context.fs, context.plan, paths, context.findings);
  if (!source) return nullptr;
  std::vector<int64_t> earlier_rows;
  for (const auto& [input, each] : std::views::zip(source->inputs(), chosen)) {
    if (HasChanged(context.fs, each.file, input)) {
      throw Error(codes::kIo, fmt::format("{} changed while it was being read", input.path),
                  "run again once its writer has finished");
    }
    const auto rows = context.earlier_rows.find(each.location);
    earlier_rows.push_back(rows == context.earlier_rows.end() ? 0 : rows->second);
  }
  if (context.earlier_rows.empty()) return source;
  FindDecimalCommasInEarlierRows(context, *source);
  return source::SkipFirstRows(std::move(source), earlier_rows);
}

std::unique_ptr<source::Source> OpenNewFiles(SliceContext& context) {
  const FileProgress progress = ProgressOf(context, context.plan.described);
  std::vector<Candidate> candidates = FindCandidates(context, progress);
  LeaveUnfinished(context, candidates);
  LeaveOtherFiles(context, candidates);
  KeepPortion(context, candidates);
  if (std::ranges::none_of(candidates, &Candidate::is_due)) return nullptr;
  if (context.strategy != Strategy::kOverwrite) {
    std::erase_if(candidates, [](const Candidate& each) { return !each.is_due(); });
    for (const Candidate& each : candidates) {
      if (each.state == State::kChanged) FindNewRows(context, progress, each);
    }
  } else {
    LeaveCopies(context, progress, candidates);
    if (!context.intake.replaces_all) KeepFilesToRebuild(context, candidates);
    const std::vector<const TakenFile*> read_again = FilesReadAgain(candidates, progress);
    RefuseUndoingDeletes(context, read_again);
    RequireSameFlags(context, read_again, context.plan.choice.text);
  }
  return context.findings.has_errors() ? nullptr : OpenCandidates(context, candidates);
}

}  // namespace

std::unique_ptr<source::Source> OpenUnloaded(SliceContext& context) {
  if (context.source_connector.decodes) return OpenNewFiles(context);
  auto table =
      source::OpenIfTable(context.fs, context.plan.choice.locations, context.run.check.warehouse);
  return table ? KeepNewRows(context, PortionOf(context, std::move(table))) : OpenNewFiles(context);
}

}  // namespace lakepact::app
