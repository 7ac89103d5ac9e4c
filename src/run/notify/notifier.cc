#include "run/notify/notifier.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "lake/write/commit.h"
#include "run/notify/courier.h"
#include "run/notify/lineage_config.h"
#include "run/notify/lineage_events.h"
#include "run/notify/lineage_transports.h"
#include "run/notify/transports.h"
#include "run/notify/trouble.h"
#include "run/notify/webhook.h"

namespace lakepact::notify {
namespace {

constexpr std::chrono::seconds kLastWait(2);
constexpr std::chrono::seconds kWebhookTimeout(10);
// A follower tries again, and a race or a hiccup is over by then.
constexpr int kFailuresWorthTelling = 3;

// Once it is under way, a follower ends on none of these before they are worth telling.
bool IsTriedAgain(Code code) {
  return std::ranges::contains(std::array{codes::kConflict, codes::kCommitUnknown, codes::kNotFound,
                                          codes::kCorrupt, codes::kRunIdReused, codes::kIo},
                               code);
}

// What a follower remembers of one asset.
struct Streak {
  int failures = 0;
  // The alert of the last run, if its failure has not been told and may end the follower.
  std::optional<Alert> held;
};

}  // namespace

struct Notifier::State {
  void OpenLineage() {
    std::vector<std::string> found;
    const Json config = ReadLineageConfig(found);
    for (Transport& transport : OpenLineageTransports(Setting(config, "transport"), found))
      lineage.emplace_back("an OpenLineage event", std::move(transport));
    if (!lineage.empty()) events.emplace(config, found);
    for (const std::string& problem : found) problems.push_back("OpenLineage: " + problem);
  }

  void OpenWebhook() {
    const std::string given = Variable(kWebhookVariable);
    if (given.empty()) return;
    if (ResolveUrl(given, "").empty()) {
      problems.push_back(fmt::format("{} is no http:// or https:// address", kWebhookVariable));
      return;
    }
    webhook.emplace("the webhook's message", HttpTransport({.url = given}, kWebhookTimeout));
  }

  void Emit(const std::string& event) {
    for (Courier& courier : lineage) courier.Post(event);
  }

  // Alerts with one headline are about the same trouble of the same table.
  void CallUnlessTold(const Alert& alert) {
    if (!webhook) return;
    const auto now = Courier::Clock::now();
    const auto [last, is_first] = told.try_emplace(alert.lines.front(), now);
    // A message that was given up is worth sending again soon.
    const std::chrono::minutes quiet(webhook->is_failing() ? 1 : 60);
    if (!is_first && now - last->second < quiet) return;
    last->second = now;
    webhook->Post(WebhookBody(alert));
  }

  std::vector<Courier*> Couriers() {
    std::vector<Courier*> all;
    all.reserve(lineage.size() + 1);
    for (Courier& courier : lineage) all.push_back(&courier);
    if (webhook) all.push_back(&*webhook);
    return all;
  }

  NotifierOptions options;
  std::vector<std::string> problems;
  std::optional<LineageEvents> events;
  std::list<Courier> lineage;
  std::optional<Courier> webhook;
  bool has_passed = false;
  std::map<std::string, Streak> streaks;
  std::map<std::string, Courier::Clock::time_point> told;
};

Notifier::Notifier(NotifierOptions options) : state_(std::make_unique<State>()) {
  state_->options = options;
  if (!options.only_webhook) state_->OpenLineage();
  state_->OpenWebhook();
}

Notifier::~Notifier() = default;

bool Notifier::is_on() const { return sends_lineage() || has_webhook(); }
bool Notifier::sends_lineage() const { return state_->events.has_value(); }
bool Notifier::has_webhook() const { return state_->webhook.has_value(); }

void Notifier::Started(const RunFacts& run) {
  const std::optional<LineageEvents>& events = state_->events;
  if (events && !events->IsFiltered(run)) state_->Emit(events->Start(run));
}

void Notifier::Ended(const RunFacts& run) {
  const pipeline::Report& report = run.report;
  const bool follows = state_->options.follows;
  const bool is_cancelled = report.failure && report.failure->code == codes::kCancelled;
  // A run that fails before it has read the contract has no asset.
  if (!report.failure) state_->streaks.erase("");
  state_->has_passed = state_->has_passed || report.passed;
  Streak& streak = state_->streaks[report.asset];
  if (!is_cancelled) streak = {.failures = report.failure ? streak.failures + 1 : 0};

  const bool is_poll = follows && !run.has_started &&
                       (report.failure ? is_cancelled || streak.failures > 1 : report.passed);
  if (const std::optional<LineageEvents>& events = state_->events;
      events && !is_poll && !events->IsFiltered(run)) {
    if (!run.has_started) state_->Emit(events->Start(run));
    state_->Emit(events->End(run));
  }

  Alert alert{DescribeTrouble(run)};
  if (alert.lines.empty() || is_cancelled) return;
  if (follows && report.failure && streak.failures < kFailuresWorthTelling) {
    if (!state_->has_passed || !IsTriedAgain(report.failure->code)) streak.held = std::move(alert);
  } else {
    state_->CallUnlessTold(alert);
  }
}

void Notifier::Call(const Alert& alert) { state_->CallUnlessTold(alert); }

void Notifier::Collect(Diagnostics& findings) {
  std::vector<std::string> warnings = std::exchange(state_->problems, {});
  for (Courier* courier : state_->Couriers()) warnings.append_range(courier->TakeWarnings());
  for (std::string& warning : warnings) {
    findings.Add({.code = codes::kNotDelivered,
                  .severity = Severity::kWarning,
                  .message = std::move(warning)});
  }
}

void Notifier::Finish(Diagnostics& findings) {
  for (const auto& [asset, streak] : state_->streaks) {
    if (streak.held) state_->CallUnlessTold(*streak.held);
  }
  const auto deadline = Courier::Clock::now() + kLastWait;
  for (Courier* courier : state_->Couriers()) courier->Close();
  for (Courier* courier : state_->Couriers()) courier->Await(deadline);
  Collect(findings);
}

}  // namespace lakepact::notify
