#include "front/tables/status.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <chrono>
#include <exception>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "front/tables/run_history.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/views/view.h"
#include "run/notify/notifier.h"
#include "run/notify/trouble.h"
#include "run/notify/webhook.h"
#include "run/plan/stored_freshness.h"
#include "sinks/all/connectors.h"
#include "support/base/calendar.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/base/text_table.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using pipeline::RecordedRun;
using pipeline::RunState;

// Enough to look past a few idle and failed runs for one that read rows.
constexpr size_t kRunsOfStatus = 20;

// A writer publishes right after its commit, so a view gets a moment to show a new one.
bool StaysBehind(const publish::View& view, const paimon::Store& store) {
  constexpr int64_t kGraceMs = 5000;
  const std::optional<paimon::Snapshot> wanted = store.LatestSnapshot();
  if (!wanted) return false;
  const int64_t deadline = std::min(wanted->time_millis, NowMillis()) + kGraceMs;
  while (true) {
    const std::optional<publish::ViewState> state = view.State(store);
    if (!state || !state->is_behind) return false;
    if (state->snapshot_id >= wanted->id && store.LatestSnapshotId() > wanted->id) return false;
    if (NowMillis() >= deadline) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

// One table's entry in the report. Each part that cannot be read is a problem of its own.
class TableHealth {
 public:
  TableHealth(FileSystem& fs, const table::Location& location, bool exists)
      : fs_(fs), location_(location) {
    Try("its runs", &TableHealth::ReadRuns);
    if (exists) {
      Try("its rows", &TableHealth::JudgeFreshness);
      Try("its views", &TableHealth::JudgeViews);
    }
    JudgeLastRun();
  }

  Json ToJson() const {
    return {{"table", FullName(location_)},
            {"well", problems_.empty()},
            {"problems", problems_},
            {"last_run", LastRun()},
            {"fresh", fresh_ ? Json(*fresh_) : Json()},
            {"quarantined_percent", QuarantinedPercent()},
            {"views_behind", views_behind_}};
  }

 private:
  // The message could name a partition's folder, which holds a value.
  void Try(std::string_view part, void (TableHealth::*read)()) {
    std::string_view code;
    try {
      (this->*read)();
      return;
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled) throw;
      code = error.code().name;
    } catch (const std::exception&) {
      code = codes::kCorrupt.name;
    }
    problems_.push_back(fmt::format("{} cannot be read ({})", part, code));
  }

  void ReadRuns() { runs_ = LatestRuns(fs_, location_, kRunsOfStatus); }

  void JudgeFreshness() {
    const auto stored = sink::Inspect(fs_, sink::TableAt(location_));
    const std::optional<paimon::Snapshot> snapshot = StoreAt(fs_, location_).LatestSnapshot();
    if (!snapshot) return;
    // A table whose manifests are damaged is unwell even if nothing below needs them.
    StoreAt(fs_, location_).LiveEntries(*snapshot);
    // A compaction commits too, so a run's own time comes first.
    const auto load = std::ranges::find(runs_, RunState::kCommitted, &RecordedRun::state);
    const int64_t loaded_ms = load == runs_.end() ? snapshot->time_millis : load->ended_ms;
    for (const rules::Freshness& level : RecallFreshness(*stored)) {
      judged_.push_back(level.rule);
      const std::string staleness = DescribeStaleness(*stored, level, loaded_ms);
      fresh_ = fresh_.value_or(true) && staleness.empty();
      if (!staleness.empty()) problems_.push_back(staleness);
    }
  }

  void JudgeViews() {
    const paimon::Store store = StoreAt(fs_, location_);
    for (const publish::View* view : publish::AllViews()) {
      if (!StaysBehind(*view, store)) continue;
      views_behind_.emplace_back(view->title());
      problems_.push_back(fmt::format("its {} view is behind", view->title()));
    }
  }

  void JudgeLastRun() {
    if (runs_.empty()) return;
    const RecordedRun& last = runs_.front();
    if (last.state == RunState::kBlocked || last.state == RunState::kFailed) {
      const std::vector<std::string> failed = FailedRules(last);
      problems_.insert(problems_.begin(),
                       fmt::format("the last run {} ({})",
                                   last.state == RunState::kBlocked ? "was blocked" : "failed",
                                   fmt::join(failed.empty() ? last.errors : failed, ", ")));
    } else if (last.outcome) {
      for (const std::string& name : notify::MissedServiceLevels(*last.outcome)) {
        // The table's freshness has just been judged, which says more than that of one input.
        if (!std::ranges::contains(judged_, name.substr(0, name.find('#'))))
          problems_.push_back("the last run missed " + name);
      }
    }
  }

  static std::vector<std::string> FailedRules(const RecordedRun& run) {
    std::vector<std::string> names;
    if (!run.outcome) return names;
    for (const pipeline::RuleResult& rule : run.outcome->rules) {
      if (rule.status == pipeline::Status::kFailed) names.push_back(rule.name);
    }
    return names;
  }

  Json LastRun() const {
    if (runs_.empty()) return nullptr;
    const RecordedRun& last = runs_.front();
    return {{"run_id", last.id.empty() ? Json() : Json(last.id)},
            {"state", pipeline::RunStateName(last.state)},
            {"ended_at", FormatTimestamp(last.ended_ms, 1000) + "Z"},
            {"failed_rules", FailedRules(last)},
            {"errors", last.errors}};
  }

  Json QuarantinedPercent() const {
    for (const RecordedRun& run : runs_) {
      if (!run.outcome) continue;
      const int64_t rejected = run.outcome->rows_quarantined;
      const int64_t judged = run.outcome->rows_accepted + rejected;
      if (judged > 0) return 100.0 * static_cast<double>(rejected) / static_cast<double>(judged);
    }
    return nullptr;
  }

  FileSystem& fs_;
  const table::Location& location_;
  std::vector<RecordedRun> runs_;
  std::vector<std::string> judged_;
  std::optional<bool> fresh_;
  std::vector<std::string> views_behind_;
  std::vector<std::string> problems_;
};

Json StatusOfTables(FileSystem& fs, const std::string& folder) {
  if (const auto info = fs.Stat(folder); !info || !info->is_directory) {
    throw Error(codes::kNotFound, fmt::format("there is no warehouse at {}", folder),
                "name its folder with --warehouse");
  }
  std::map<std::string, Json> by_name;
  for (const table::Location& location : ListUnbornTables(fs, folder))
    by_name[FullName(location)] = TableHealth(fs, location, /*exists=*/false).ToJson();
  for (const table::Location& location : ListTables(fs, folder))
    by_name[FullName(location)] = TableHealth(fs, location, /*exists=*/true).ToJson();
  Json tables = Json::array();
  bool is_well = true;
  for (auto& [name, table] : by_name) {
    is_well = is_well && table["well"].get<bool>();
    tables.push_back(std::move(table));
  }
  return {{"warehouse", io::Absolute(folder)}, {"well", is_well}, {"tables", std::move(tables)}};
}

std::string ProblemsOf(const Json& table) {
  return fmt::format("{}", fmt::join(table["problems"].get<std::vector<std::string>>(), "; "));
}

notify::Alert AlertOf(const Json& report) {
  notify::Alert alert{{""}};
  for (const Json& table : report["tables"]) {
    if (table["well"].get<bool>()) continue;
    alert.lines.push_back(
        fmt::format("{}: {}", table["table"].get<std::string>(), ProblemsOf(table)));
  }
  const int64_t count = std::ssize(alert.lines) - 1;
  alert.lines.front() =
      fmt::format("{} of {} {} unwell", Counted(count, "table"),
                  report["warehouse"].get<std::string>(), count == 1 ? "is" : "are");
  return alert;
}

// `2026-03-02 08:00:00 committed`.
std::string LastRunCell(const Json& run) {
  if (run.is_null()) return "-";
  std::string time = run["ended_at"].get<std::string>().substr(0, 19);
  std::ranges::replace(time, 'T', ' ');
  return fmt::format("{} {}", time, run["state"].get<std::string>());
}

std::string ShareCell(const Json& percent) {
  if (percent.is_null()) return "-";
  const auto share = percent.get<double>();
  return share > 0 && share < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", share);
}

}  // namespace

Json WarehouseStatus(FileSystem& fs, const std::string& warehouse, bool notifies,
                     Diagnostics& findings) {
  const std::string folder = Locate({.warehouse = warehouse}).warehouse;
  if (!notifies) return StatusOfTables(fs, folder);
  notify::Notifier notifier({.only_webhook = true});
  if (!notifier.has_webhook()) {
    throw Error(codes::kInvalidArgument, "--notify has no webhook to call",
                fmt::format("set {} to its https:// address", notify::kWebhookVariable));
  }
  Json report;
  try {
    report = StatusOfTables(fs, folder);
  } catch (const Error& error) {
    // An address that could not be opened may hold a secret, so it is not named.
    notifier.Call({{"The status of a warehouse could not be read",
                    fmt::format("Errors: {}", error.code().name)}});
    notifier.Finish(findings);
    throw;
  }
  if (!report["well"].get<bool>()) notifier.Call(AlertOf(report));
  notifier.Finish(findings);
  return report;
}

std::string WarehouseStatusText(const Json& report) {
  TextTable lines(
      {"table", "last run (UTC)", "freshness", "quarantined", "views behind", "status"});
  lines.AlignRight(3);
  lines.AlignRight(4);
  for (const Json& table : report["tables"]) {
    const Json& fresh = table["fresh"];
    lines.Add({table["table"].get<std::string>(), LastRunCell(table["last_run"]),
               fresh.is_null() ? "-" : (fresh.get<bool>() ? "fresh" : "stale"),
               ShareCell(table["quarantined_percent"]),
               std::to_string(table["views_behind"].size()),
               table["well"].get<bool>() ? "ok" : ProblemsOf(table)});
  }
  return lines.Take();
}

}  // namespace lakepact::app
