#include "run/pass/pass.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "check/cast/field_names.h"
#include "check/rules/key_counter.h"
#include "run/pass/columns.h"
#include "run/pass/judge.h"
#include "run/pass/repeated_keys.h"
#include "run/pass/shifted_values.h"
#include "support/base/ids.h"
#include "support/base/origin.h"
#include "support/base/parallel.h"
#include "support/sql/database.h"

namespace lakepact::pipeline {
namespace {

using columnar::Rows;
using rules::Rule;

constexpr size_t kMaxExamples = 3;

// Says which rule a failing query belongs to.
template <typename Action>
auto Naming(const Rule& rule, const Action& action) -> decltype(action()) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.code() != codes::kQueryFailed && error.code() != codes::kSqlLimit) throw;
    throw Error(error.code(), fmt::format("rule {}: {}", rule.name, error.what()),
                error.diagnostic().hint);
  }
}

void AddExample(Tallies::Picks& picks, std::pair<int, int64_t> example) {
  picks.examples.insert(example);
  if (picks.examples.size() > kMaxExamples) picks.examples.erase(std::prev(picks.examples.end()));
}

// The rows whose keys the rule does not count.
Rows KeysLeftOut(const Rule& rule, const Verdict& verdict) {
  return rule.accepted_rows_only ? columnar::Union(verdict.deletes, verdict.rejected)
                                 : verdict.deletes;
}

class Pass {
 public:
  Pass(const rules::Plan& plan, const cast::TypedSource& source, const PassOptions& options,
       const TakeKeys& take_keys)
      : plan_(plan),
        rules_(plan.rules()),
        source_(source),
        options_(options),
        take_keys_(take_keys) {
    tallies_.rules.resize(rules_.size());
    for (const Rule& rule : rules_) quarantines_.push_back(rule.quarantines());
  }

  Tallies Scan() && {
    std::vector<int> columns(source_.fields().size());
    std::iota(columns.begin(), columns.end(), 0);
    const cast::TypedSource::Scan scan = source_.StartScan(columns);
    RunWorkers(CoreCount(), [&](int, const std::atomic<bool>& failed) {
      const cast::TypedSource::Reader read = scan.new_reader();
      for (cast::Batch batch; !failed && read(batch);) {
        const Verdict verdict = Judge(batch);
        if (options_.consume) options_.consume(batch, verdict);
        const std::lock_guard lock(mutex_);
        tallies_.rows_read += batch.rows();
        tallies_.advice.Note(source_, batch);
        tallies_.rows_quarantined += std::ssize(verdict.rejected);
        for (const cast::FieldRef& field : source_.fields()) NoteUndeclared(field, field.In(batch));
        if (options_.progress) options_.progress(scan.progress());
      }
    });
    return std::move(tallies_);
  }

 private:
  Verdict Judge(const cast::Batch& batch) {
    Verdict verdict{.deletes = plan_.Deletes(batch)};
    Rows malformed;
    for (size_t i = 0; i < rules_.size(); ++i) {
      if (!std::holds_alternative<rules::RowTest>(rules_[i].test)) continue;
      Rows rows =
          Naming(rules_[i], [&] { return plan_.Pick(i, batch, malformed, verdict.deletes); });
      if (i == 0) malformed = rows;
      if (rows.empty()) continue;
      Count(tallies_.rules[i], batch, rows);
      if (!quarantines_[i]) continue;
      verdict.rejected = columnar::Union(verdict.rejected, rows);
      verdict.failures.push_back({.rule = rules_[i].name, .rows = std::move(rows)});
    }
    plan_.NoteRejected(batch, verdict.rejected);
    CountKeys(batch, verdict);
    return verdict;
  }

  void CountKeys(const cast::Batch& batch, const Verdict& verdict) {
    for (size_t i = 0; i < rules_.size(); ++i) {
      const auto* test = std::get_if<rules::KeyTest>(&rules_[i].test);
      if (test == nullptr) continue;
      std::vector<columnar::ArrayPtr> key = KeyColumns(*test, batch);
      const Rows left_out = KeysLeftOut(rules_[i], verdict);
      if (!left_out.empty()) {
        const columnar::ArrayPtr filter = columnar::AllBut(left_out, batch.rows());
        for (columnar::ArrayPtr& column : key) column = columnar::Keep(column, filter);
      }
      take_keys_(i, key);
    }
  }

  void Count(Tallies::Picks& picks, const cast::Batch& batch, const Rows& rows) {
    const std::lock_guard lock(mutex_);
    picks.Add(batch, rows);
  }

  void NoteUndeclared(const cast::FieldRef& field, const cast::Column& column) {
    if (column.has_undeclared) tallies_.undeclared.insert(field.name);
    for (const cast::FieldRef& child : field.Children()) {
      NoteUndeclared(child, column.children[child.path.back()]);
    }
  }

  const rules::Plan& plan_;
  const std::vector<Rule>& rules_;
  const cast::TypedSource& source_;
  const PassOptions& options_;
  const TakeKeys& take_keys_;
  std::vector<bool> quarantines_;
  std::mutex mutex_;
  Tallies tallies_;
};

RuleResult JudgePicks(const Rule& rule, const Tallies::Picks& picks, int64_t rows,
                      const cast::TypedSource& source) {
  const bool counts_all = std::holds_alternative<rules::RowCountTest>(rule.test);
  RuleResult result = JudgeCount(rule, counts_all ? rows : picks.count, rows);
  if (result.status == Status::kPassed) return result;
  for (const auto& [input, row] : picks.examples) {
    result.examples.push_back({.source = source.inputs()[input].path, .row = row});
  }
  return result;
}

// A query over a column without a mask may pick a value that was shifted into it.
void WithholdShifted(const cast::TypedSource& source, RuleResult& result) {
  if (!result.value || !MasksAnything(source) || !MentionsPersonalData(*result.value)) return;
  result.value.reset();
  if (result.reason.empty()) result.reason = "the value is withheld, since it looks personal";
}

void WarnOfUndeclared(const cast::TypedSource& source, const std::set<std::string>& names,
                      Diagnostics& findings) {
  const auto fields = cast::FieldsByName(source.fields());
  for (const std::string& name : names) {
    findings.Add(
        At(fields.at(name)->origin,
           {.code = codes::kUnknownColumn,
            .severity = Severity::kWarning,
            .message = fmt::format("\"{}\" holds properties that the contract does not declare, "
                                   "which are not stored",
                                   name),
            .hint = "declare them to keep them"}));
  }
}

// By the index of each rule that has failed, its repeated keys in ascending order.
using RepeatedKeys = std::map<size_t, std::vector<rules::KeyCounter::Digest>>;

// Reads the rows again, now that it is known which keys repeat, and hands them to the consumer.
void ConsumeWithRepeats(const rules::Plan& plan, const cast::TypedSource& source,
                        const PassOptions& options,
                        const std::map<size_t, rules::KeyCounter>& counters,
                        const RepeatedKeys& repeated) {
  const auto consume = [&](const cast::Batch& batch, Verdict verdict) {
    for (const auto& [index, keys] : repeated) {
      const Rule& rule = plan.rules()[index];
      const auto digests =
          counters.at(index).Digests(KeyColumns(std::get<rules::KeyTest>(rule.test), batch));
      Rows rows;
      for (int32_t row = 0; row < std::ssize(digests); ++row) {
        if (digests[row] && std::ranges::binary_search(keys, *digests[row])) rows.push_back(row);
      }
      rows = columnar::Difference(rows, KeysLeftOut(rule, verdict));
      if (!rows.empty()) verdict.repeats.push_back({.rule = rule.name, .rows = std::move(rows)});
    }
    options.consume(batch, verdict);
  };
  ScanRows(plan, source, {.consume = consume}, [](size_t, const auto&) {});
}

}  // namespace

void Verdict::RejectRepeats() {
  for (Failure& failure : std::exchange(repeats, {})) {
    rejected = columnar::Union(rejected, failure.rows);
    failures.push_back(std::move(failure));
  }
}

void Tallies::Picks::Add(const cast::Batch& batch, const Rows& rows) {
  count += std::ssize(rows);
  // After a transformation, several rows may come from one record.
  std::set<int64_t> records;
  for (size_t i = 0; i < rows.size() && records.size() < kMaxExamples; ++i) {
    records.insert(batch.origin.RowNumber(rows[i]));
  }
  for (const int64_t record : records) AddExample(*this, {batch.origin.input, record});
}

void Tallies::Picks::Merge(const Picks& other) {
  count += other.count;
  for (const auto& example : other.examples) AddExample(*this, example);
}

void Tallies::Merge(const Tallies& other) {
  rows_read += other.rows_read;
  rows_quarantined += other.rows_quarantined;
  rules.resize(other.rules.size());
  for (size_t i = 0; i < rules.size(); ++i) rules[i].Merge(other.rules[i]);
  undeclared.insert_range(other.undeclared);
  advice.Merge(other.advice);
}

int64_t Tallies::RowsOf(const Rule& rule) const {
  return rule.accepted_rows_only ? rows_read - rows_quarantined : rows_read;
}

void PassCounts::Merge(const PassCounts& other) {
  tallies.Merge(other.tallies);
  judged.insert_range(other.judged);
}

void PrepareRule(const Rule& rule) {
  const auto* test = std::get_if<rules::RowTest>(&rule.test);
  if (test != nullptr && test->prepare) Naming(rule, test->prepare);
}

Tallies ScanRows(const rules::Plan& plan, const cast::TypedSource& source,
                 const PassOptions& options, const TakeKeys& take_keys) {
  return Pass(plan, source, options, take_keys).Scan();
}

Outcome SettleRules(const rules::Plan& plan, const cast::TypedSource& source,
                    const PassCounts& counts, Diagnostics& findings) {
  const Tallies& tallies = counts.tallies;
  Outcome outcome{.rows_read = tallies.rows_read,
                  .rows_accepted = tallies.rows_read - tallies.rows_quarantined,
                  .rows_quarantined = tallies.rows_quarantined};
  for (size_t i = 0; i < plan.rules().size(); ++i) {
    const Rule& rule = plan.rules()[i];
    if (const auto* skipped = std::get_if<rules::Skipped>(&rule.test)) {
      outcome.rules.push_back(
          {.name = rule.name, .status = Status::kSkipped, .reason = skipped->reason});
    } else if (std::holds_alternative<rules::QueryTest>(rule.test) ||
               std::holds_alternative<rules::KeyTest>(rule.test)) {
      WithholdShifted(source, outcome.rules.emplace_back(counts.judged.at(i)));
    } else if (!rule.is_quiet || tallies.rules[i].count > 0) {
      outcome.rules.push_back(JudgePicks(rule, tallies.rules[i], tallies.RowsOf(rule), source));
    }
  }
  tallies.advice.Report(source, findings);
  if (plan.warns_of_undeclared()) WarnOfUndeclared(source, tallies.undeclared, findings);
  return outcome;
}

PassCounts RunPass(const rules::Plan& plan, const cast::TypedSource& source,
                   const PassOptions& options) {
  const std::vector<Rule>& rules = plan.rules();
  std::map<size_t, rules::KeyCounter> counters =
      NewKeyCounters(rules, options.key_memory, RandomBits());
  std::ranges::for_each(rules, PrepareRule);
  const auto take_keys = [&](size_t rule, const auto& key) { counters.at(rule).Add(key); };
  const bool finds_repeats = options.finds_repeats && !counters.empty();
  PassOptions first = options;
  if (finds_repeats) first.consume = nullptr;
  PassCounts counts{.tallies = ScanRows(plan, source, first, take_keys)};
  RepeatedKeys repeated;
  for (size_t i = 0; i < rules.size(); ++i) {
    source.ThrowIfCancelled();
    const int64_t rows = counts.tallies.RowsOf(rules[i]);
    if (const auto* query = std::get_if<rules::QueryTest>(&rules[i].test)) {
      counts.judged[i] = JudgeQuery(rules[i], *query, rows);
    } else if (const auto* keys = std::get_if<rules::KeyTest>(&rules[i].test)) {
      const rules::KeyCounter::Repeats repeats =
          counters.at(i).Finish(finds_repeats ? &repeated[i] : nullptr);
      counts.judged[i] = JudgeRepeats(rules[i], repeats, rows, [&] {
        return FindKeys(source, *keys, counters.at(i), repeats.examples);
      });
      if (counts.judged[i].status != Status::kFailed) repeated.erase(i);
    }
  }
  if (finds_repeats) ConsumeWithRepeats(plan, source, options, counters, repeated);
  return counts;
}

}  // namespace lakepact::pipeline
