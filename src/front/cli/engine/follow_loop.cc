#include "front/cli/engine/follow_loop.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "front/cli/engine/terminal.h"
#include "front/cli/output.h"
#include "front/reports/log_line.h"

namespace lakepact::cli {
namespace {

// A signal handler can only set the flag, so the sleep is cut into pieces.
void SleepUnlessStopped(int64_t millis, const std::atomic<bool>& stopped) {
  constexpr int64_t kPiece = 100;
  for (; millis > 0 && !stopped; millis -= kPiece) {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(millis, kPiece)));
  }
}

}  // namespace

Exit Follow(app::Follower& follower, bool as_json) {
  // Each line is printed at once, and is a document of its own.
  FinishResult(nullptr);
  const std::atomic<bool>& stopped = WatchForInterrupt(Exit::kDone);
  app::Round round;
  while (!stopped && !round.is_blocked && !round.failure) {
    round = follower.Step(stopped);
    for (const pipeline::Report& report : round.reports) {
      PrintResult(as_json ? pipeline::RenderLogJson(report) : pipeline::RenderLogText(report));
    }
    PrintFindings(round.findings, &follower.contract());
    SleepUnlessStopped(round.pause_ms, stopped);
  }
  Diagnostics last_words;
  follower.Finish(last_words);
  PrintFindings(last_words, nullptr);
  if (round.failure && round.failure->code != codes::kCancelled) throw Error(*round.failure);
  if (round.is_blocked) return Exit::kFindings;
  return follower.is_behind() ? Exit::kBehind : Exit::kDone;
}

}  // namespace lakepact::cli
