#include "run/cluster/remote_pass.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "run/cluster/cluster_writers.h"
#include "run/cluster/column_steps.h"
#include "sinks/all/connectors.h"
#include "support/base/ids.h"

namespace lakepact::distributed {

RemotePass::RemotePass(FileSystem& fs, Cluster& cluster, Spread spread, std::string request)
    : fs_(fs),
      cluster_(cluster),
      spread_(std::move(spread)),
      order_{.job = {.request = std::move(request), .seed = RandomBits()}} {}

pipeline::ShareOptions RemotePass::ForJob() {
  return {.survey = [this](const transform::Survey& survey) {
    return order_.job.columns = SurveyColumns(cluster_, spread_, order_.job.request, survey);
  }};
}

template <typename Test>
std::vector<size_t> RemotePass::RulesWith() const {
  std::vector<size_t> indexes;
  for (size_t i = 0; i < all_rules().size(); ++i) {
    if (std::holds_alternative<Test>(all_rules()[i].test)) indexes.push_back(i);
  }
  return indexes;
}

QueryOrder RemotePass::NewQueryOrder() const {
  QueryOrder order{.job = order_.job, .whole = spread_.whole()};
  order.whole.keeps_order = spread_.shares.front().keeps_order;
  return order;
}

pipeline::Outcome RemotePass::Check(const pipeline::Job& job, Diagnostics& findings) {
  Prepare(job);
  std::vector<ScanResult> results = Scan();
  return Settle(results, findings);
}

ClusterWriters& RemotePass::Begin(const pipeline::Output& output,
                                  std::unique_ptr<table::Transaction>& transaction) {
  auto committer = sink::NewCommitter(*output.sink, output.history, output.options, spread_.width);
  auto writers = std::make_unique<ClusterWriters>(fs_, cluster_, *committer);
  ClusterWriters& lent = *writers;
  transaction = std::make_unique<table::Transaction>(std::move(committer), std::move(writers));
  return lent;
}

pipeline::Written RemotePass::Write(const pipeline::Job& job,
                                    const std::vector<pipeline::AddedColumn>& /*added*/,
                                    const pipeline::DispatchOrder& order,
                                    const pipeline::Output& accepted,
                                    const pipeline::Output& rejected, Diagnostics& findings) {
  if (order.partitions.find_purged) {
    throw Error(codes::kUnsupported,
                "on a cluster, reading a source again whose rows have been purged is not supported",
                "run it without the cluster");
  }
  AddProbes(job, order_.job);
  Prepare(job);
  pipeline::Written written;
  ClusterWriters& good = Begin(accepted, written.accepted);
  ClusterWriters* const bad =
      rejected.sink != nullptr ? &Begin(rejected, written.rejected) : nullptr;
  WriteOrder& write = order_.write.emplace(order, good.order());
  // Each task notes its part of them, rounded up.
  write.dispatch.hashes_to_note =
      (order.hashes_to_note + spread_.shares.size() - 1) / spread_.shares.size();
  if (bad != nullptr) write.rejected = bad->order();
  if (bad != nullptr && write.rejected->write.lanes > 0) {
    throw Error(codes::kUnsupported,
                "a quarantine that is a key table is not supported on a cluster",
                "name an append table as the quarantine");
  }
  good.set_resend([this, &good] {
    order_.write->accepted = good.order();
    order_.write->rejected.reset();
    order_.key_hands = 0;
    Scan();
  });

  std::vector<ScanResult> results = Scan();
  written.outcome = Settle(results, findings);
  for (ScanResult& result : results) {
    written.rows.Merge(result.rows);
    good.Take(std::move(result.accepted));
    if (bad != nullptr) bad->Take(std::move(result.rejected));
  }
  return written;
}

void RemotePass::Prepare(const pipeline::Job& job) {
  job_ = &job;
  AddRules(job, order_.job);
  if (job.NeedsAllRows()) {
    order_.takes_all_rows = true;
    spread_.shares = {spread_.whole()};
    return;
  }
  // The tasks share out the numbers that the rows of an input can have.
  const int64_t room = (int64_t{1} << kRowBits) / std::ssize(spread_.shares);
  for (int64_t i = 0; i < std::ssize(spread_.shares); ++i) spread_.shares[i].rows_before = i * room;
  if (!RulesWith<rules::KeyTest>().empty()) order_.key_hands = spread_.width;
  std::vector<size_t> indexes = RulesWith<rules::RowTest>();
  std::erase_if(indexes,
                [&](size_t i) { return !std::get<rules::RowTest>(all_rules()[i].test).prepare; });
  const bool keeps_order = !indexes.empty() || job_->plan().rejected() != nullptr;
  for (Share& share : spread_.shares) share.keeps_order = keeps_order;
  if (indexes.empty()) return;
  std::vector<std::string> rows = kPrepareRule.Run(cluster_, NewQueryOrder(), indexes,
                                                   FlowOf(cluster_, Flow::Inbox::kWholeFrame));
  for (size_t i = 0; i < indexes.size(); ++i) order_.prepared[indexes[i]] = std::move(rows[i]);
}

std::vector<ScanResult> RemotePass::Scan() {
  Flow flow = FlowOf(
      cluster_, order_.takes_all_rows ? Flow::Inbox::kWholeFrame : Flow::Inbox::kFramePartition);
  flow.addresses = order_.first_hand() + order_.key_hands;
  return kScan.Run(cluster_, order_, spread_.shares, flow);
}

pipeline::Outcome RemotePass::Settle(std::vector<ScanResult>& results, Diagnostics& findings) {
  pipeline::Tallies tallies;
  std::vector<pipeline::JobCounts> counts;
  std::vector<source::ReaderNotes> notes;
  std::vector<std::string> rejected_rows;
  for (ScanResult& result : results) {
    tallies.Merge(result.counts.pass.tallies);
    counts.push_back(std::move(result.counts));
    notes.push_back(std::move(result.notes));
    if (!result.rejected_rows.empty()) rejected_rows.push_back(std::move(result.rejected_rows));
  }
  if (spread_.learn) spread_.learn(notes);
  if (order_.takes_all_rows) return job_->Settle(std::move(counts), findings);

  std::map<size_t, pipeline::RuleResult>& judged = counts.front().pass.judged;
  JudgeKeys(tallies, judged);
  if (const std::vector<size_t> queries = RulesWith<rules::QueryTest>(); !queries.empty()) {
    QueryOrder order = NewQueryOrder();
    order.tallies = tallies;
    order.rejected_rows = std::move(rejected_rows);
    const auto values =
        kJudgeQuery.Run(cluster_, order, queries, FlowOf(cluster_, Flow::Inbox::kWholeFrame));
    for (size_t i = 0; i < queries.size(); ++i) judged[queries[i]] = values[i];
  }
  return job_->Settle(std::move(counts), findings);
}

void RemotePass::JudgeKeys(const pipeline::Tallies& tallies,
                           std::map<size_t, pipeline::RuleResult>& judged) {
  const std::vector<size_t> indexes = RulesWith<rules::KeyTest>();
  if (indexes.empty()) return;
  std::map<size_t, rules::KeyCounter::Repeats> repeats;
  for (const auto& hand :
       kCountKeys.Run(cluster_, job_->options().memory_limit / 2 / std::ssize(indexes),
                      std::vector<std::tuple<>>(order_.key_hands),
                      {.inbox = Flow::Inbox::kShuffled, .first_address = order_.first_hand()})) {
    for (const auto& [rule, found] : hand) repeats[rule].Merge(found);
  }
  for (const size_t i : indexes) {
    judged[i] = pipeline::JudgeRepeats(all_rules()[i], repeats[i], tallies.RowsOf(all_rules()[i]),
                                       [&] { return NameKeys(i, repeats[i]); });
  }
}

std::vector<pipeline::NamedKey> RemotePass::NameKeys(size_t rule,
                                                     const rules::KeyCounter::Repeats& repeats) {
  std::vector<pipeline::NamedKey> first;
  for (const auto& keys :
       kNameKeys.Run(cluster_, {order_.job, rule, repeats.examples}, spread_.shares,
                     FlowOf(cluster_, Flow::Inbox::kFramePartition))) {
    for (const pipeline::NamedKey& key : keys) {
      if (!std::ranges::contains(first, key.digest, &pipeline::NamedKey::digest))
        first.push_back(key);
    }
  }
  return first;
}

}  // namespace lakepact::distributed
