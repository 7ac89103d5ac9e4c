#include "sources/checkpoint/replayable.h"

#include <ranges>
#include <set>
#include <string_view>
#include <utility>

namespace lakepact::source {

std::vector<LastTaking> FindLastTakings(const Checkpoint& checkpoint,
                                        const std::map<std::string, std::string>& moved) {
  using enum LastTaking::State;
  std::vector<LastTaking> takings;
  std::map<std::string, std::set<std::string_view>> digests_taken_later;
  std::set<std::string_view> tables_taken_whole;
  bool is_overwritten = false;
  for (const PastRun& run : std::views::reverse(checkpoint.runs)) {
    const std::string& read = run.intake.table.location;
    const std::string& table = moved.contains(read) ? moved.at(read) : read;
    if (!tables_taken_whole.contains(table)) {
      for (const TakenFile& file : run.intake.files) {
        std::string now = file.location;
        if (now.starts_with(read)) now.replace(0, read.size(), table);
        std::set<std::string_view>& digests = digests_taken_later[std::move(now)];
        if (!digests.insert(file.digest).second) continue;
        const LastTaking::State if_newest = is_overwritten ? kOverwritten : kReplayable;
        takings.push_back({&run, &file, digests.size() > 1 ? kContentReplaced : if_newest});
      }
    }
    if (run.intake.whole_table) tables_taken_whole.insert(table);
    is_overwritten |= run.intake.replaces_all;
  }
  return takings;
}

std::vector<LastTaking> FindReplayable(const Checkpoint& checkpoint,
                                       const std::map<std::string, std::string>& moved) {
  std::vector<LastTaking> takings = FindLastTakings(checkpoint, moved);
  std::erase_if(
      takings, [](const LastTaking& each) { return each.state != LastTaking::State::kReplayable; });
  return takings;
}

}  // namespace lakepact::source
