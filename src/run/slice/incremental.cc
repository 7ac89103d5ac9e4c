// Chooses the part of a source that its table has not taken.

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/plan/inputs.h"
#include "run/slice/deleted_rows.h"
#include "run/slice/intake_parts.h"
#include "run/slice/other_names.h"
#include "run/slice/read_settings.h"
#include "run/slice/rebuild.h"
#include "run/slice/skipped_marks.h"
#include "run/slice/table_increment.h"
#include "run/slice/unfinished_files.h"
#include "sources/chosen_rows.h"
#include "sources/files/files.h"
#include "sources/files/standard_input.h"
#include "sources/tables/table_formats.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using source::FoundFile;
using table::TakenFile;

struct Candidate {
  enum class State { kNew, kChanged, kLoaded, kDoubtful };

  FoundFile file;
  std::string location;
  State state = State::kNew;
  /// What the table took, unless the file is new.
  const TakenFile* taken = nullptr;
  bool is_being_written = false;

  bool is_due() const { return state != State::kLoaded; }
};

using Content = OtherNames::Content;
using State = Candidate::State;

// Files of one name in folders that differ only in numbers, such as dates, are separate deliveries.
bool AreOfOneSeries(std::string a, std::string b) {
  for (std::string* const path : {&a, &b}) {
    std::erase_if(*path, [](char c) { return c >= '0' && c <= '9'; });
  }
  return a == b;
}

// Thread-safe.
class LoadedFiles {
 public:
  LoadedFiles(const IntakeContext& context, const FileProgress& progress,
              const std::vector<FoundFile>& files)
      : fs_(context.fs),
        appends_(context.strategy == Strategy::kAppend),
        progress_(progress),
        other_names_(fs_, context.history, progress, files) {
    for (const table::PastIntake& run : context.history.runs) {
      for (const TakenFile& file : run.intake.files) {
        by_location_[file.location] = &file;
        if (run.intake.mode != table::Intake::Mode::kReplay) newest_ = &file;
        if (file.location.contains(table::kErasedText)) renamed_.push_back(&file);
        by_name_and_size_.emplace(std::pair(io::BaseName(file.location), file.listed_size()),
                                  &file);
      }
    }
  }

  Candidate Look(const FoundFile& file) const {
    Candidate candidate{.file = file, .location = LocationOf(file)};
    const auto as = [&](State state, const TakenFile* taken) {
      candidate.state = state;
      candidate.taken = taken;
      return candidate;
    };
    const auto found = by_location_.find(candidate.location);
    const TakenFile* const here = found == by_location_.end() ? nullptr : found->second;
    if (here != nullptr && IsUnchanged(file, *here)) return as(State::kLoaded, here);
    if (source::IsStandardInput(file.path)) return candidate;
    if (const TakenFile* const earlier = here == nullptr ? FindMoved(file) : FindRestored(file)) {
      return as(State::kLoaded, earlier);
    }
    candidate.is_being_written = progress_.IsBeingWritten(file);
    if (const TakenFile* const earlier = here == nullptr ? FindRenamed(file) : nullptr) {
      return as(file.size == earlier->listed_size() ? State::kLoaded : State::kChanged, earlier);
    }
    const auto other = candidate.is_being_written ? std::nullopt : other_names_.Find(file);
    if (other && other->content == Content::kSame) return as(State::kLoaded, other->taken);
    if (other && other->content == Content::kGrown) return as(State::kChanged, other->taken);
    if (here != nullptr) return as(State::kChanged, here);
    return other ? as(State::kDoubtful, other->taken) : candidate;
  }

 private:
  bool IsUnchanged(const FoundFile& file, const TakenFile& taken) const {
    // The same bytes again are a retry, unless other changes have come between.
    if (source::IsStandardInput(file.path)) return appends_ || newest_->location == taken.location;
    return file.size == taken.listed_size() &&
           (file.modified_ms == taken.modified_ms ||
            source::DigestFile(*fs_.Open(file.path)) == taken.digest);
  }

  const TakenFile* FindMoved(const FoundFile& file) const {
    const auto [first, last] = by_name_and_size_.equal_range({io::BaseName(file.path), file.size});
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      const TakenFile& taken = *entry.second;
      return (file.modified_ms == taken.modified_ms ||
              !AreOfOneSeries(LocationOf(file), taken.location)) &&
             !fs_.Stat(taken.location) && IsCopyOf(fs_, file, taken);
    });
    return found == last ? nullptr : found->second;
  }

  // A purge has taken a person's name out of the recorded path.
  const TakenFile* FindRenamed(const FoundFile& file) const {
    const std::string location = LocationOf(file);
    for (const TakenFile* const taken : std::views::reverse(renamed_)) {
      const std::string_view path = taken->location;
      if (!location.starts_with(path.substr(0, path.find(table::kErasedText))) ||
          !location.ends_with(
              path.substr(path.rfind(table::kErasedText) + table::kErasedText.size()))) {
        continue;
      }
      if (file.size == taken->listed_size()
              ? source::DigestFile(*fs_.Open(file.path)) == taken->digest
              : progress_.HasGrown(file, *taken)) {
        return taken;
      }
    }
    return nullptr;
  }

  // An append has the rows of every content that it took from a place.
  const TakenFile* FindRestored(const FoundFile& file) const {
    if (!appends_) return nullptr;
    const auto [first, last] = by_name_and_size_.equal_range({io::BaseName(file.path), file.size});
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return entry.second->location == LocationOf(file) && IsCopyOf(fs_, file, *entry.second);
    });
    return found == last ? nullptr : found->second;
  }

  FileSystem& fs_;
  bool appends_;
  const FileProgress& progress_;
  OtherNames other_names_;
  const TakenFile* newest_ = nullptr;
  std::map<std::string, const TakenFile*> by_location_;
  std::vector<const TakenFile*> renamed_;
  std::multimap<std::pair<std::string_view, int64_t>, const TakenFile*> by_name_and_size_;
};

std::vector<Candidate> FindCandidates(const IntakeContext& context, const InputChoice& choice,
                                      const FileProgress& progress) {
  std::vector<FoundFile> files = FindFiles(context.fs, choice.locations, source::IfNone::kAllow);
  std::erase_if(files, [&](const FoundFile& file) { return !context.Admits(LocationOf(file)); });
  const LoadedFiles loaded(context, progress, files);
  std::vector<Candidate> candidates(files.size());
  ParallelFor(files.size(), [&](size_t i) { candidates[i] = loaded.Look(files[i]); });
  for (const Candidate& each : candidates) {
    if (each.state == State::kDoubtful) context.findings.Add(MayBeUnpacked(each.file, *each.taken));
  }
  // A run that begins again keeps to the new files that it had.
  const std::set<std::string>& new_files = context.notes.rebuild.new_files;
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.state == State::kNew && !new_files.empty() && !new_files.contains(each.location);
  });
  return candidates;
}

// No file overtakes one that waits, since a merge may follow their order, here or downstream. An
// overwrite cannot rebuild anything while one of its earlier files is being rewritten.
void LeaveUnfinished(IntakeContext& context, std::vector<Candidate>& candidates) {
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
           .hint = "a file is loaded once it ends with a whole record, or has not changed for a "
                   "minute"});
    } else if (!holds_later || !each.is_due()) {
      ready.push_back(std::move(each));
    }
  }
  candidates = std::move(ready);
}

void LeaveOtherFiles(IntakeContext& context, std::vector<Candidate>& candidates) {
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.is_due() &&
           source::PathsOfKnownFormat(context.fs, {each.file}, context.findings).empty();
  });
}

// A file that has only grown gives its new rows. Any other change would repeat rows in an append.
void FindNewRows(IntakeContext& context, const FileProgress& progress, const Candidate& changed) {
  if (const auto rows = progress.CountEarlierRows(changed.file, *changed.taken)) {
    if (*rows > 0) context.earlier_rows[changed.location] = *rows;
  } else if (context.strategy == Strategy::kAppend) {
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("{} has changed since it was loaded, and not only by gaining rows",
                                changed.file.path),
         .hint = "restore it or move it away; to append all its rows again, name it with --source "
                 "and pass --load-mode full"});
  }
}

// Keeps the loaded files that have rows in the partitions which the run is known to replace.
void KeepFilesToRebuild(IntakeContext& context, std::vector<Candidate>& candidates) {
  std::map<std::string, std::string> loaded;
  std::set<std::string> changed;
  for (const Candidate& each : candidates) {
    if (each.state == State::kLoaded) loaded[each.location] = each.taken->location;
    if (each.state == State::kChanged) changed.insert(each.location);
  }
  PlanRebuild(context, loaded, changed);
  std::erase_if(candidates, [&](const Candidate& each) {
    return !each.is_due() && !context.intake.reread.contains(each.location);
  });
}

// A file that has been rewritten is a new delivery, whatever rows it brings.
std::vector<const TakenFile*> FilesReadAgain(const std::vector<Candidate>& chosen,
                                             const FileProgress& progress) {
  std::vector<const TakenFile*> files;
  for (const Candidate& each : chosen) {
    if (each.state == State::kLoaded ||
        (each.state == State::kChanged && progress.HasGrown(each.file, *each.taken))) {
      files.push_back(each.taken);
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

std::unique_ptr<source::Source> Open(IntakeContext& context, InputChoice choice,
                                     const std::vector<Candidate>& chosen) {
  choice.locations.clear();
  for (const Candidate& each : chosen) choice.locations.push_back(each.file.path);
  auto source = OpenChosenFiles(context.fs, context.asset, choice, context.findings);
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

std::unique_ptr<source::Source> OpenNewFiles(IntakeContext& context, InputChoice choice) {
  const FileProgress progress(context.fs, context.asset, choice);
  std::vector<Candidate> candidates = FindCandidates(context, choice, progress);
  LeaveUnfinished(context, candidates);
  LeaveOtherFiles(context, candidates);
  if (std::ranges::none_of(candidates, &Candidate::is_due)) return nullptr;
  if (context.strategy != Strategy::kOverwrite) {
    std::erase_if(candidates, [](const Candidate& each) { return !each.is_due(); });
    for (const Candidate& each : candidates) {
      if (each.state == State::kChanged) FindNewRows(context, progress, each);
    }
  } else {
    if (!context.intake.replaces_all) KeepFilesToRebuild(context, candidates);
    const std::vector<const TakenFile*> read_again = FilesReadAgain(candidates, progress);
    RefuseUndoingDeletes(context, read_again);
    RequireSameFlags(context, read_again, choice.text);
  }
  return context.findings.has_errors() ? nullptr : Open(context, std::move(choice), candidates);
}

}  // namespace

std::unique_ptr<source::Source> OpenUnloaded(IntakeContext& context, InputChoice choice) {
  auto table = source::OpenIfTable(context.fs, choice.locations, context.run.check.warehouse);
  return table ? KeepNewRows(context, std::move(table)) : OpenNewFiles(context, std::move(choice));
}

}  // namespace lakepact::app
