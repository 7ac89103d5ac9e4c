#include "run/metrics/metrics.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <ranges>
#include <utility>

#include "lakepact/file_system.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::metrics {
namespace {

using pipeline::Report;

struct Family {
  std::string_view name;
  std::string_view help;
};

constexpr Family kRuns{"lakepact_runs_total", "Runs that had input or could not run, by result."};
constexpr Family kRowsRead{"lakepact_rows_read_total", "Rows that committed runs read."};
constexpr Family kRowsAccepted{"lakepact_rows_accepted_total", "Rows that passed the contract."};
constexpr Family kRowsQuarantined{"lakepact_rows_quarantined_total",
                                  "Rows that went to the quarantine."};
constexpr Family kRuleFailures{"lakepact_rule_failures_total",
                               "Runs in which the rule failed or warned."};
constexpr Family kRuleRows{"lakepact_rule_failed_rows_total", "Rows that the rule quarantined."};
constexpr Family kLag{"lakepact_lag_seconds", "How long the last run's oldest input has waited."};
constexpr Family kLastCommit{"lakepact_last_commit_timestamp_seconds",
                             "When the table's newest commit was made."};
constexpr Family kLastRun{"lakepact_last_run_timestamp_seconds", "When the last run ended."};
constexpr Family kSuccess{"lakepact_last_run_success",
                          "0 if the last run was blocked or could not run."};
constexpr Family kBehind{"lakepact_view_behind", "1 if a view or a catalog lacks a commit."};

constexpr std::array kFamilies = {kRuns,         kRowsRead, kRowsAccepted, kRowsQuarantined,
                                  kRuleFailures, kRuleRows, kLag,          kLastCommit,
                                  kLastRun,      kSuccess,  kBehind};

// Every file that we write starts so.
constexpr std::string_view kFileStart = "# HELP lakepact_";

std::string Label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : Printable(value)) {
    if (c == '\\' || c == '"') text += '\\';
    text += c;
  }
  return text + '"';
}

double Seconds(int64_t millis) { return static_cast<double>(std::max<int64_t>(millis, 0)) / 1000; }

int64_t EndOf(const Report& report) { return report.started_ms + report.duration_ms; }

// Empty if there is no file yet. Throws Error if it holds anything but our metrics.
std::string ReadOwnFile(const std::string& path) {
  const std::optional<FileInfo> info = LocalFileSystem().Stat(path);
  if (!info) return "";
  const std::unique_ptr<InputFile> file = LocalFileSystem().Open(path);
  std::string start(kFileStart.size(), '\0');
  if (file->ReadAt(0, start) == 0 || start == kFileStart) return file->ReadAll();
  throw Error(codes::kAlreadyExists, fmt::format("{} exists, and holds something else", path),
              "only lakepact's own metrics are overwritten: choose another name, or remove it");
}

}  // namespace

Metrics::Metrics(std::string file) : file_(std::move(file)) {
  // If this fails, so does `Save`, which says why.
  if (!file_.empty()) io::BestEffort([&] { Parse(ReadOwnFile(file_)); });
}

void Metrics::Parse(std::string_view text) {
  for (const std::string_view line : Split(text, '\n')) {
    const size_t open = line.find('{');
    const size_t close = line.rfind("} ");
    const auto* const family = std::ranges::find(kFamilies, line.substr(0, open), &Family::name);
    if (family == kFamilies.end() || close == std::string_view::npos || close < open) continue;
    double value = 0;
    std::from_chars(line.data() + close + 2, line.data() + line.size(), value);
    series_[family->name][Labels(line.substr(open + 1, close - open - 1))] = value;
  }
}

std::vector<Metrics::Labels> Metrics::SubjectsOf(const Report& report,
                                                 std::string_view contract_file) {
  const std::string contract =
      Label("contract", report.contract.empty() ? contract_file : report.contract) + ",";
  const std::string asset = Label("asset", report.asset) + ",";
  const Labels own = contract + asset + Label("table", report.table);
  if (!report.table.empty()) {
    // Drops what stood in for this table while it had no name.
    const std::string no_table = "," + Label("table", "");
    for (auto& series : std::views::values(series_)) {
      std::erase_if(series, [&](const auto& entry) {
        const Labels& labels = entry.first;
        return labels.contains(no_table) &&
               (labels.contains(asset) || labels.contains(Label("asset", "")));
      });
    }
    return {own};
  }
  const std::string known = report.contract.empty() ? ""
                            : report.asset.empty()  ? contract
                                                    : contract + asset;
  std::vector<Labels> subjects;
  for (const Labels& labels : std::views::keys(series_[kLastRun.name])) {
    if (labels.starts_with(known)) subjects.push_back(labels);
  }
  return subjects.empty() ? std::vector{own} : subjects;
}

// Every counter starts at 0, since Prometheus sees no increase in a series' first sample.
void Metrics::Count(const Labels& subject, const Report& report) {
  const auto add = [&](const Family& family, const Labels& labels, int64_t amount) {
    series_[family.name][labels] += static_cast<double>(amount);
  };
  const auto add_run = [&](std::string_view result, bool is_so) {
    add(kRuns, subject + "," + Label("result", result), is_so ? 1 : 0);
  };
  add_run("committed", report.committed);
  add_run("blocked", !report.passed && !report.failure);
  add_run("failed", report.failure.has_value());
  // The rows of a blocked run are read again by the next.
  const int64_t times = report.committed ? 1 : 0;
  add(kRowsRead, subject, times * report.outcome.rows_read);
  add(kRowsAccepted, subject, times * report.outcome.rows_accepted);
  add(kRowsQuarantined, subject, times * report.outcome.rows_quarantined);
  if (report.already_committed) return;
  for (const pipeline::RuleResult& rule : report.outcome.rules) {
    if (rule.status == pipeline::Status::kSkipped) continue;
    const Labels labels = subject + "," + Label("rule", rule.name);
    const bool has_failed = rule.status != pipeline::Status::kPassed;
    add(kRuleFailures, labels, has_failed ? 1 : 0);
    if (!rule.quarantines || rule.unit != "rows") continue;
    add(kRuleRows, labels,
        has_failed ? times * ParseInt64(rule.value.value_or("")).value_or(0) : 0);
  }
}

void Metrics::NoteLag(const Labels& subject, const Report& report) {
  int64_t since = report.input_since_ms;
  if (report.failure && since == 0) {
    // It could not see its source, so anything may have arrived since the trouble began.
    since = waiting_since_ms_.try_emplace(subject, report.started_ms).first->second;
  }
  if (report.already_committed) since = 0;
  if (report.committed || since == 0) {
    waiting_since_ms_.erase(subject);
  } else {
    waiting_since_ms_[subject] = since;
  }
  series_[kLag.name][subject] = since == 0 ? 0 : Seconds(EndOf(report) - since);
}

void Metrics::Note(const Report& report, std::string_view contract_file) {
  const std::scoped_lock lock(mutex_);
  for (const Labels& subject : SubjectsOf(report, contract_file)) {
    Count(subject, report);
    NoteLag(subject, report);
    const int64_t commit_ms = report.committed ? EndOf(report) : report.earlier_commit_ms;
    if (commit_ms > 0) {
      double& last = series_[kLastCommit.name][subject];
      last = std::max(last, Seconds(commit_ms));
    }
    series_[kLastRun.name][subject] = Seconds(EndOf(report));
    series_[kSuccess.name][subject] = report.passed ? 1 : 0;
    // A run that does not pass has not tried to publish.
    double& behind = series_[kBehind.name][subject];
    if (report.passed) behind = report.publishing_failed ? 1 : 0;
  }
}

std::string Metrics::Render() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [name, help] : kFamilies) {
    fmt::format_to(std::back_inserter(text), "# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                   name.ends_with("_total") ? "counter" : "gauge");
    const auto series = series_.find(name);
    if (series == series_.end()) continue;
    for (const auto& [labels, value] : series->second) {
      const bool grows = name == kLag.name && waiting_since_ms_.contains(labels);
      fmt::format_to(std::back_inserter(text), "{}{{{}}} {}\n", name, labels,
                     grows ? Seconds(NowMillis() - waiting_since_ms_.at(labels)) : value);
    }
  }
  return text;
}

void Metrics::Save(Diagnostics& findings) const {
  if (file_.empty()) return;
  try {
    ReadOwnFile(file_);
    LocalFileSystem().Put(file_, Render());
  } catch (const Error& error) {
    findings.Add({.code = codes::kNoMetrics,
                  .severity = Severity::kWarning,
                  .message = fmt::format("the metrics are not written: {}", error.what()),
                  .hint = error.diagnostic().hint});
  }
}

}  // namespace lakepact::metrics
