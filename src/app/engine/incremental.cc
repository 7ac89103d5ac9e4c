// Chooses the part of a source that its table has not taken.

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <utility>

#include "app/engine/inputs.h"
#include "app/engine/intake_parts.h"
#include "app/engine/table_increment.h"
#include "base/text.h"
#include "source/files.h"
#include "source/fingerprint.h"
#include "source/standard_input.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using source::FoundFile;
using table::TakenFile;

class LoadedFiles {
 public:
  explicit LoadedFiles(const IntakeContext& context) : context_(context) {
    for (const table::PastIntake& run : context.history.runs) {
      for (const TakenFile& file : run.intake.files) {
        by_location_[file.location] = &file;
        by_time_.emplace(file.modified_ms, &file);
      }
    }
  }

  // A changed file is loaded again, unless that would repeat its rows.
  bool NeedsLoading(const FoundFile& file) const {
    const auto found = by_location_.find(LocationOf(file));
    if (found == by_location_.end()) return !WasMovedHere(file);
    if (source::IsStandardInput(file.path) || IsUnchanged(file, *found->second)) return false;
    if (context_.strategy != Strategy::kAppend) return true;
    context_.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("{} has changed since it was loaded", file.path),
         .hint = "restore it or move it away; to append all its rows again, name it with --source "
                 "and pass --load-mode full"});
    return false;
  }

 private:
  bool IsUnchanged(const FoundFile& file, const TakenFile& taken) const {
    return file.size == taken.size &&
           (file.modified_ms == taken.modified_ms ||
            source::DigestFile(*context_.fs.Open(file.path)) == taken.digest);
  }

  bool WasMovedHere(const FoundFile& file) const {
    const auto [first, last] = by_time_.equal_range(file.modified_ms);
    return std::any_of(first, last, [&](const auto& entry) {
      return IsCopyOf(context_.fs, file, *entry.second) &&
             !context_.fs.Stat(entry.second->location);
    });
  }

  const IntakeContext& context_;
  std::map<std::string, const TakenFile*> by_location_;
  std::multimap<int64_t, const TakenFile*> by_time_;
};

std::unique_ptr<source::Source> OpenNewFiles(IntakeContext& context, InputChoice choice) {
  const LoadedFiles loaded(context);
  std::vector<FoundFile> files = FindFiles(context.fs, choice.locations, source::IfNone::kAllow);
  std::erase_if(files, [&](const FoundFile& file) {
    return !context.Admits(LocationOf(file)) || !loaded.NeedsLoading(file);
  });
  choice.locations = source::PathsOfKnownFormat(context.fs, files, context.findings);
  if (choice.locations.empty() || context.findings.has_errors()) return nullptr;
  return OpenChosenFiles(context.fs, context.asset, choice, context.findings);
}

}  // namespace

std::unique_ptr<source::Source> OpenUnloaded(IntakeContext& context, InputChoice choice) {
  auto table = OpenChosenTable(context.fs, choice, context.run.check.warehouse);
  return table ? KeepNewRows(context, std::move(table)) : OpenNewFiles(context, std::move(choice));
}

}  // namespace lakepact::app
