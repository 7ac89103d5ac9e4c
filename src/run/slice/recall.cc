#include "run/slice/recall.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "formats/format.h"
#include "sources/files/standard_input.h"
#include "sources/tables/table_identity.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

// Returns whether any run has read the table under another path. The last run from a path decides.
bool GivePresentPath(SliceContext& context, const source::TableVersion& now) {
  const std::string location = EscapeInvalidUtf8(now.location);
  std::map<std::string, bool> verdicts = {{"", false}, {location, true}};
  bool has_moved = false;
  for (source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    source::TableVersion& read = run.intake.table;
    const auto [verdict, is_new] = verdicts.try_emplace(read.location);
    if (is_new) verdict->second = source::IsEarlierVersion(context.fs, read, now);
    if (!verdict->second || read.location == location) continue;
    read.location = location;
    has_moved = true;
  }
  return has_moved;
}

// An incremental load has followed every change up to the version that it read.
bool HasRecentIncrement(const source::Checkpoint& checkpoint, const std::string& location) {
  for (const source::PastRun& run : std::views::reverse(checkpoint.runs)) {
    if (run.intake.is_replay() || run.intake.table.location != location) continue;
    return run.intake.mode == source::Intake::Mode::kIncremental;
  }
  return false;
}

bool HasRecentFile(const source::Checkpoint& checkpoint) {
  return std::ranges::any_of(checkpoint.runs, [](const source::PastRun& run) {
    return !run.intake.is_replay() && !run.intake.files.empty();
  });
}

}  // namespace

void RecallAllRuns(SliceContext& context) {
  if (context.checkpoint.has_all_runs()) return;
  source::RecallAll(*context.journal, context.checkpoint);
  if (context.recognised) GivePresentPath(context, *context.recognised);
}

void RecallRunsOf(SliceContext& context, const std::vector<source::FoundFile>& files) {
  if (context.checkpoint.has_all_runs()) return;
  std::vector<uint64_t> keys = {source::KeyOfNameless()};
  keys.reserve(files.size() + 1);
  for (const source::FoundFile& file : files) {
    // An archive may hold files of any name, and standard input is compared with the last input.
    if (formats::IsNamedLikeArchive(file.path) ||
        (source::IsStandardInput(file.path) && !HasRecentFile(context.checkpoint))) {
      return RecallAllRuns(context);
    }
    keys.push_back(source::KeyOfName(LocationOf(file)));
  }
  source::Recall(*context.journal, keys, context.checkpoint);
}

void RecallRunsOf(SliceContext& context, const source::TableVersion& table) {
  context.recognised = table;
  if (!HasRecentIncrement(context.checkpoint, EscapeInvalidUtf8(table.location))) {
    source::RecallAll(*context.journal, context.checkpoint);
  }
  if (GivePresentPath(context, table)) RecallAllRuns(context);
}

}  // namespace lakepact::app
