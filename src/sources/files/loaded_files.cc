#include "sources/files/loaded_files.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "formats/input/fingerprint.h"
#include "sources/files/other_names.h"
#include "sources/files/standard_input.h"
#include "sources/files/taken_files.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

using Content = OtherNames::Content;
using State = Candidate::State;

// What was last taken from each location.
using LastTaken = std::unordered_map<std::string_view, const TakenFile*>;

// For the files whose size and time alone do not show them to be loaded. Thread-safe.
class LoadedFiles {
 public:
  LoadedFiles(FileSystem& fs, const Checkpoint& checkpoint, const LastTaken& by_location,
              bool appends, const FileProgress& progress, const std::vector<FoundFile>& files)
      : fs_(fs),
        appends_(appends),
        progress_(progress),
        other_names_(fs_, checkpoint, progress, files),
        by_location_(by_location) {
    std::set<std::string_view> names;
    for (const FoundFile& file : files) names.insert(io::BaseName(file.path));
    for (const PastRun& run : checkpoint.runs) {
      for (const TakenFile& file : run.intake.files) {
        if (!run.intake.is_replay()) newest_ = &file;
        if (file.location.contains(kErasedText)) renamed_.push_back(&file);
        const std::string_view name = io::BaseName(file.location);
        if (!names.contains(name)) continue;
        by_name_and_size_.emplace(std::pair(name, file.listed_size()), &file);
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
    if (IsStandardInput(file.path)) return candidate;
    if (const TakenFile* const earlier = here == nullptr ? FindMoved(file) : FindRestored(file)) {
      return as(State::kLoaded, earlier);
    }
    candidate.is_being_written = progress_.IsBeingWritten(file);
    if (const TakenFile* const earlier = here == nullptr ? FindRenamed(file) : nullptr) {
      return as(file.size == earlier->listed_size() ? State::kLoaded : State::kChanged, earlier);
    }
    const auto other = candidate.is_being_written ? std::nullopt : other_names_.Find(file);
    if (other) candidate.regrouped = other->regrouped;
    if (other && other->content == Content::kSame) return as(State::kLoaded, other->taken);
    if (other && other->content == Content::kGrown) return as(State::kChanged, other->taken);
    if (here != nullptr) return as(State::kChanged, here);
    if (!other) return candidate;
    return as(other->content == Content::kChanged ? State::kChanged : State::kDoubtful,
              other->taken);
  }

 private:
  bool IsUnchanged(const FoundFile& file, const TakenFile& taken) const {
    // The same bytes again are a retry, unless other changes have come between.
    if (IsStandardInput(file.path)) return appends_ || newest_->location == taken.location;
    return file.size == taken.listed_size() && (file.modified_ms == taken.modified_ms ||
                                                DigestFile(*fs_.Open(file.path)) == taken.digest);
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
      if (!location.starts_with(path.substr(0, path.find(kErasedText))) ||
          !location.ends_with(path.substr(path.rfind(kErasedText) + kErasedText.size()))) {
        continue;
      }
      if (file.size == taken->listed_size() ? DigestFile(*fs_.Open(file.path)) == taken->digest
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
  const LastTaken& by_location_;
  const TakenFile* newest_ = nullptr;
  std::vector<const TakenFile*> renamed_;
  std::multimap<std::pair<std::string_view, int64_t>, const TakenFile*> by_name_and_size_;
};

}  // namespace

std::vector<Candidate> CompareWithLoaded(FileSystem& fs, const Checkpoint& checkpoint, bool appends,
                                         const FileProgress& progress,
                                         const std::vector<FoundFile>& files) {
  LastTaken by_location(checkpoint.runs.size());
  for (const PastRun& run : checkpoint.runs) {
    for (const TakenFile& file : run.intake.files) by_location[file.location] = &file;
  }
  std::vector<Candidate> candidates;
  candidates.reserve(files.size());
  std::vector<FoundFile> others;
  std::vector<size_t> places;
  for (const FoundFile& file : files) {
    Candidate& each = candidates.emplace_back(file, LocationOf(file));
    const auto found = by_location.find(each.location);
    if (found != by_location.end() && !IsStandardInput(file.path) &&
        file.size == found->second->listed_size() &&
        file.modified_ms == found->second->modified_ms) {
      each.state = State::kLoaded;
      each.taken = found->second;
    } else {
      others.push_back(file);
      places.push_back(candidates.size() - 1);
    }
  }
  if (others.empty()) return candidates;
  const LoadedFiles loaded(fs, checkpoint, by_location, appends, progress, others);
  ParallelFor(others.size(), [&](size_t i) { candidates[places[i]] = loaded.Look(others[i]); });
  return candidates;
}

}  // namespace lakepact::source
