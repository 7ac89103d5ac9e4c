#include "run/cluster/rule_steps.h"

#include "check/rules/row_set.h"
#include "run/pass/judge.h"

namespace lakepact::distributed {
namespace {

using RepeatsByRule = std::map<size_t, rules::KeyCounter::Repeats>;

std::string PrepareRule(const Worker& worker, const QueryOrder& order, const size_t& index) {
  std::string rows;
  WithJob(worker, order.job, order.whole, [&](const OrderedJob& ordered) {
    const rules::Rule& rule = ordered.job.plan().rules().at(index);
    pipeline::PrepareRule(rule);
    rows = std::get<rules::RowTest>(rule.test).prepared->Serialize();
  });
  return rows;
}

pipeline::RuleResult JudgeQuery(const Worker& worker, const QueryOrder& order,
                                const size_t& index) {
  pipeline::RuleResult result;
  WithJob(worker, order.job, order.whole, [&](const OrderedJob& ordered) {
    const rules::Plan& plan = ordered.job.plan();
    for (const std::string& rows : order.rejected_rows) plan.rejected()->AddSerialized(rows);
    const rules::Rule& rule = plan.rules().at(index);
    result = pipeline::JudgeQuery(rule, std::get<rules::QueryTest>(rule.test),
                                  order.tallies.RowsOf(rule));
  });
  return result;
}

RepeatsByRule CountKeys(const Worker& worker, const int64_t& memory_limit, const std::tuple<>&) {
  std::map<size_t, rules::KeyCounter> counters;
  for (size_t i = 0; i < worker.inbox.size(); ++i) {
    const Piece piece = worker.inbox.Get(i);
    // The digests are made, so the counter needs to know nothing of how.
    counters.try_emplace(piece.tag, memory_limit, false, 0).first->second.AddDealt(piece.bytes);
  }
  RepeatsByRule repeats;
  for (auto& [rule, counter] : counters) repeats[rule] = counter.Finish();
  return repeats;
}

std::vector<pipeline::NamedKey> NameKeys(const Worker& worker, const NamingOrder& order,
                                         const Share& share) {
  std::vector<pipeline::NamedKey> keys;
  WithJob(worker, order.job, share, [&](const OrderedJob& ordered) {
    const auto find = [&](const rules::Plan& plan, const cast::TypedSource& rows, const auto&) {
      keys = pipeline::FindKeys(
          rows, std::get<rules::KeyTest>(plan.rules().at(order.rule).test),
          pipeline::NewKeyCounters(plan.rules(), 0, order.job.seed).at(order.rule), order.wanted);
      return pipeline::PassCounts();
    };
    ordered.job.Count(nullptr, find);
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
