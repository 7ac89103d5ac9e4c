#include "run/follow/news.h"

#include <utility>

#include "lake/write/commit.h"
#include "run/slice/context.h"

namespace lakepact::app {

bool News::IsNews(const Diagnostic& finding, int64_t now) {
  if (finding.severity == Severity::kError) return true;
  if (finding.code == codes::kNothingToLoad) return false;
  // Nearly every file that is met half written is whole by the next run.
  if (finding.code == codes::kFileUnfinished && !unfinished_.contains(finding.message)) {
    return false;
  }
  return told_.try_emplace(finding.path + finding.message, now).second;
}

void News::Sift(const Diagnostics& findings, int64_t now, Diagnostics& news) {
  constexpr int64_t kHour = 3'600'000;
  std::erase_if(told_, [&](const auto& entry) { return now - entry.second >= kHour; });
  std::set<std::string> unfinished;
  for (Diagnostic finding : findings.all()) {
    // The follower goes on, and publishes as soon as it can.
    if (finding.code == codes::kPublishFailed) finding.severity = Severity::kWarning;
    if (IsNews(finding, now)) news.Add(finding);
    if (finding.code == codes::kFileUnfinished) unfinished.insert(finding.message);
  }
  unfinished_ = std::move(unfinished);
}

}  // namespace lakepact::app
