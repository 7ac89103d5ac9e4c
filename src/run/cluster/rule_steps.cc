#include "run/cluster/rule_steps.h"

#include "check/rules/row_set.h"
#include "run/pass/judge.h"

namespace lakepact::distributed {
namespace {

using RepeatsByRule = std::map<size_t, rules::KeyCounter::Repeats>;

std::string PrepareRule(const Executor& executor, const QueryOrder& order, const size_t& index) {
  std::string rows;
  WithJob(executor, order.job, order.whole, [&](const OrderedJob& ordered) {
    const rules::Rule& rule = ordered.job.plan().rules().at(index);
    pipeline::PrepareRule(rule);
    rows = std::get<rules::RowTest>(rule.test).prepared->Serialize();
  });
  return rows;
}

pipeline::RuleResult JudgeQuery(const Executor& executor, const QueryOrder& order,
                                const size_t& index) {
  pipeline::RuleResult result;
  WithJob(executor, order.job, order.whole, [&](const OrderedJob& ordered) {
    const rules::Plan& plan = ordered.job.plan();
    for (const std::string& rows : order.rejected_rows) plan.rejected()->AddSerialized(rows);
    const rules::Rule& rule = plan.rules().at(index);
    result = pipeline::JudgeQuery(rule, std::get<rules::QueryTest>(rule.test),
                                  order.tallies.RowsOf(rule));
  });
  return result;
}

RepeatsByRule CountKeys(const Executor& executor, const int64_t& memory_limit,
                        const std::tuple<>&) {
  std::map<size_t, rules::KeyCounter> counters;
  for (size_t i = 0; i < executor.inbox.size(); ++i) {
    const Piece piece = executor.inbox.Get(i);
    // The digests are made, so the counter needs to know nothing of how.
    counters.try_emplace(piece.tag, memory_limit, false, 0).first->second.AddDealt(piece.bytes);
  }
  RepeatsByRule repeats;
  for (auto& [rule, counter] : counters) repeats[rule] = counter.Finish();
  return repeats;
}

std::vector<pipeline::NamedKey> NameKeys(const Executor& executor, const NamingOrder& order,
                                         const Share& share) {
  std::vector<pipeline::NamedKey> keys;
  WithJob(executor, order.job, share, [&](const OrderedJob& ordered) {
    const std::vector<rules::Rule>& rules = ordered.job.plan().rules();
    keys = pipeline::FindKeys(
        ordered.job.source(), std::get<rules::KeyTest>(rules.at(order.rule).test),
        pipeline::NewKeyCounters(rules, 0, order.job.seed).at(order.rule), order.wanted);
  });
  return keys;
}

}  // namespace

constexpr Step<QueryOrder, size_t, std::string> kPrepareRule{"prepare rules", PrepareRule};
constexpr Step<QueryOrder, size_t, pipeline::RuleResult> kJudgeQuery{"run queries", JudgeQuery};
constexpr Step<int64_t, std::tuple<>, RepeatsByRule> kCountKeys{"count keys", CountKeys};
constexpr Step<NamingOrder, Share, std::vector<pipeline::NamedKey>> kNameKeys{"name keys",
                                                                              NameKeys};

}  // namespace lakepact::distributed
