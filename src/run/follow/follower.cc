#include "run/follow/follower.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "contract/load.h"
#include "lake/write/commit.h"
#include "run/all_assets.h"
#include "run/follow/news.h"
#include "run/follow/settings.h"
#include "run/follow/trouble.h"
#include "run/metrics/metrics.h"
#include "run/metrics/server.h"
#include "run/notify/notifier.h"
#include "run/plan/asset_sources.h"
#include "run/plan/following.h"
#include "run/run.h"
#include "run/slice/context.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"

namespace lakepact::app {
namespace {

// All in milliseconds.
constexpr int64_t kGlancePeriod = 1000;
// A glance sees neither a rollback of the table nor its rows grow stale, so a run looks that often.
constexpr int64_t kFullLookPeriod = 60'000;
// A contract that is half saved may be valid, so an edit counts once it has stood that long.
constexpr int64_t kEditSettles = 1000;

int64_t SteadyMillis() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// What the runs of one step came to.
struct Attempt {
  std::vector<pipeline::Report> reports;
  Diagnostics findings;
  std::optional<Diagnostic> failure;
  bool is_failure_of_glance = false;
};

Diagnostics WithoutErrors(const Diagnostics& findings) {
  Diagnostics rest;
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity != Severity::kError) rest.Add(finding);
  }
  return rest;
}

Diagnostic FollowerNotice(Severity severity, std::string message, std::string hint = {}) {
  return {.code = codes::kFollowing,
          .severity = severity,
          .message = std::move(message),
          .hint = std::move(hint)};
}

}  // namespace

class Follower::Loop {
 public:
  Loop(FileSystem& fs, Document contract, RunRequest request, const FollowOptions& options)
      : fs_(fs),
        contract_(std::move(contract)),
        request_(ForFollowing(std::move(request))),
        rereads_contract_(options.rereads_contract),
        interval_(ParseInterval(options.interval)),
        following_{.commit_size = ParseCommitSize(options.commit_size)},
        notifier_({.follows = true}),
        metrics_(std::exchange(request_.metrics_file, "")) {
    request_.following = &following_;
    request_.notifier = &notifier_;
    if (options.metrics_port.empty()) return;
    server_.emplace(options.metrics_port, [this] { return metrics_.Render(); }, opening_words_);
  }

  Round Step(const std::atomic<bool>& cancelled) {
    began_ = SteadyMillis();
    Round round{.findings = std::exchange(opening_words_, {})};
    const int64_t started_ms = NowMillis();
    Attempt attempt;
    bool has_contract = false;
    try {
      has_contract = HasSettledContract(round.findings);
      if (!has_contract) {
        round.pause_ms = kEditSettles;
        return round;
      }
      // If a glance fails, a run meets the same failure, and tells those who watch runs of it.
      attempt.is_failure_of_glance = !io::BestEffort([&] { Look(); });
      if (!attempt.is_failure_of_glance && !IsDue()) {
        round.pause_ms = PauseAfterSuccess();
        return round;
      }
      RunAssets(cancelled, attempt);
    } catch (const Error& error) {
      attempt.failure = error.diagnostic();
      if (attempt.reports.empty()) {
        attempt.reports.push_back({.failure = attempt.failure, .started_ms = started_ms});
      }
    }
    Conclude(attempt, round);
    if (round.failure && !has_contract) {
      notify::TellOfUnreadContract(contract_.name, Error(*round.failure));
    }
    return round;
  }

  void Finish(Diagnostics& findings) { notifier_.Finish(findings); }
  const Document& contract() const { return contract_; }
  bool is_behind() const { return catch_up_attempts_ > 0; }

 private:
  // False while the contract's file is being edited.
  bool HasSettledContract(Diagnostics& findings) {
    if (!rereads_contract_) return true;
    Document read = contract::ReadDocument(fs_, contract_.name);
    const std::optional<std::string> edit = std::exchange(edit_, std::nullopt);
    if (read.text == contract_.text) return true;
    if (read.text != edit) {
      edit_ = std::move(read.text);
      return false;
    }
    contract_ = std::move(read);
    findings.Add(FollowerNotice(
        Severity::kInfo, fmt::format("{} has changed, and applies from now on", contract_.name)));
    // It may name other sources.
    following_.feeds.clear();
    must_run_ = true;
    return true;
  }

  // `--all-assets` shares out the entries of a folder by their names, and a feed watches only those
  // that its last run was given.
  void LookAtSharedFolders() {
    std::vector<std::string> entries;
    for (const std::string& source : request_.check.sources) {
      if (source.contains('=') || HoldsAssetName(source)) continue;
      const std::optional<FileInfo> info = fs_.Stat(source);
      if (info && info->is_directory) entries.append_range(fs_.ListNames(source));
    }
    looks_again_ = looks_again_ || entries != shared_entries_;
    shared_entries_ = std::move(entries);
  }

  void Look() {
    if (request_.check.all_assets) LookAtSharedFolders();
    for (Feed& feed : std::views::values(following_.feeds)) {
      if (!feed.look) continue;
      source::Glance now = feed.look(feed.seen);
      if (now.HasLostPartOf(feed.seen)) trouble_.ExcuseMissingFile();
      feed.seen = std::move(now);
    }
    glance_cost_ = SteadyMillis() - began_;
  }

  bool IsDue() const {
    bool has_changed = false;
    for (const Feed& feed : std::views::values(following_.feeds)) {
      if (feed.seen.mark == feed.offered.mark) continue;
      if (feed.seen.BytesSince(feed.offered) >= following_.commit_size) return true;
      has_changed = true;
    }
    if (must_run_) return true;
    const int64_t waited = began_ - last_run_;
    return waited >= interval_ && (has_changed || looks_again_ || waited >= kFullLookPeriod ||
                                   (is_behind() && began_ >= next_catch_up_));
  }

  void RunAssets(const std::atomic<bool>& cancelled, Attempt& attempt) {
    last_run_ = began_;
    following_.judges_freshness = began_ >= next_freshness_;
    RunRequest request = request_;
    request.check.cancelled = &cancelled;
    // The id that follows from the input has been spent on other bad rows.
    if (std::exchange(needs_new_id_, false)) request.run_id = "incremental-" + NewUuid();
    request.on_finish = [&](const pipeline::Report& report, const Diagnostics& /*findings*/) {
      attempt.reports.push_back(report);
      if (!attempt.failure) attempt.failure = report.failure;
    };
    if (request.check.all_assets) {
      ForAllAssets(fs_, contract_, request, /*commit=*/true, attempt.findings);
    } else {
      Run(fs_, contract_, request, attempt.findings);
    }
  }

  void Conclude(Attempt& attempt, Round& round) {
    bool counts_failure = false;
    if (attempt.failure) {
      attempt.findings = WithoutErrors(attempt.findings);
      counts_failure = AfterFailure(attempt, round);
    } else {
      AfterRuns(attempt, round);
    }
    for (pipeline::Report& report : attempt.reports) {
      if (!report.failure || counts_failure) metrics_.Note(report, contract_.name);
      if (report.committed || (round.is_blocked && !report.passed)) {
        round.reports.push_back(std::move(report));
      }
    }
    metrics_.Save(attempt.findings);
    news_.Sift(attempt.findings, began_, round.findings);
  }

  // Returns whether the failure is more than a lost race or a stop.
  bool AfterFailure(const Attempt& attempt, Round& round) {
    const Diagnostic& failure = attempt.failure.value();
    must_run_ = true;
    needs_new_id_ = failure.code == codes::kRunIdReused;
    for (Feed& feed : std::views::values(following_.feeds)) feed.may_be_interrupted = true;
    const std::optional<int64_t> pause =
        trouble_.Note(failure, attempt.is_failure_of_glance, began_);
    if (!pause) {
      round.failure = failure;
      return failure.code != codes::kCancelled;
    }
    round.pause_ms = *pause;
    if (!trouble_.is_worth_telling(SteadyMillis())) return false;
    has_told_trouble_ = true;
    round.findings.Add(FollowerNotice(Severity::kWarning,
                                      fmt::format("{}; trying again in {:.1f} s", failure.message,
                                                  static_cast<double>(*pause) / 1000),
                                      failure.code == codes::kConflict ? failure.hint : ""));
    return true;
  }

  void AfterRuns(const Attempt& attempt, Round& round) {
    using pipeline::Report;
    trouble_ = {};
    round.is_blocked =
        attempt.reports.empty() || !std::ranges::all_of(attempt.reports, &Report::passed);
    if (round.is_blocked) return;
    const bool was_behind = is_behind();
    if (std::ranges::any_of(attempt.reports, &Report::publishing_failed)) {
      next_catch_up_ = SteadyMillis() + OutagePause(catch_up_attempts_++);
    } else {
      catch_up_attempts_ = 0;
    }
    if (std::exchange(has_told_trouble_, false) || (was_behind && !is_behind())) {
      round.findings.Add(FollowerNotice(Severity::kInfo, "the trouble has passed"));
      news_ = {};
    }
    for (const Report& report : attempt.reports) {
      if (!report.committed) continue;
      Feed& feed = following_.feeds[report.asset];
      feed.had_table = true;
      int64_t& bad_rows = feed.bad_rows_in_a_row;
      bad_rows = report.outcome.rows_accepted > 0 ? 0 : bad_rows + report.outcome.rows_quarantined;
    }
    if (following_.judges_freshness) next_freshness_ = began_ + kFullLookPeriod;
    looks_again_ =
        std::ranges::contains(attempt.findings.all(), codes::kFileUnfinished, &Diagnostic::code);
    must_run_ = std::ranges::any_of(std::views::values(following_.feeds), &Feed::has_more);
    round.pause_ms = must_run_ ? 0 : PauseAfterSuccess();
  }

  // Glances at a large source take at most a tenth of the time, or half if the interval demands it.
  int64_t PauseAfterSuccess() const {
    const int64_t period =
        std::max(std::min(interval_, std::max(kGlancePeriod, 10 * glance_cost_)), 2 * glance_cost_);
    int64_t next = began_ + period;
    if (const int64_t due = last_run_ + interval_; due > began_ && period <= interval_) {
      next = std::min(next, due);
    }
    return std::max<int64_t>(next - SteadyMillis(), 0);
  }

  FileSystem& fs_;
  Document contract_;
  RunRequest request_;
  bool rereads_contract_;
  int64_t interval_;
  Following following_;
  notify::Notifier notifier_;
  metrics::Metrics metrics_;
  Diagnostics opening_words_;
  std::optional<metrics::Server> server_;

  // The contract's text at the last step, if that differed from `contract_`.
  std::optional<std::string> edit_;
  std::vector<std::string> shared_entries_;
  News news_;
  Trouble trouble_;
  bool has_told_trouble_ = false;
  // The next step runs, whatever it sees.
  bool must_run_ = true;
  // A run is due after the interval, even if no glance changes.
  bool looks_again_ = false;
  bool needs_new_id_ = false;
  int catch_up_attempts_ = 0;

  // By `SteadyMillis`.
  int64_t began_ = 0;
  int64_t last_run_ = 0;
  int64_t next_catch_up_ = 0;
  int64_t next_freshness_ = 0;
  int64_t glance_cost_ = 0;
};

Follower::Follower(FileSystem& fs, Document contract, RunRequest request,
                   const FollowOptions& options)
    : loop_(std::make_unique<Loop>(fs, std::move(contract), std::move(request), options)) {}

Follower::~Follower() = default;

Round Follower::Step(const std::atomic<bool>& cancelled) { return loop_->Step(cancelled); }

void Follower::Finish(Diagnostics& findings) { loop_->Finish(findings); }

const Document& Follower::contract() const { return loop_->contract(); }

bool Follower::is_behind() const { return loop_->is_behind(); }

}  // namespace lakepact::app
