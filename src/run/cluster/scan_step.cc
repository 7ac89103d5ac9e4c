#include "run/cluster/scan_step.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "check/rules/row_set.h"
#include "run/pass/repeated_keys.h"

namespace lakepact::distributed {
namespace {

constexpr size_t kScanPieceBytes = 1 << 20;

// Sends the digests of keys to the tasks that count them, in pieces that are worth carrying.
class KeyDealer {
 public:
  KeyDealer(const rules::Plan& plan, const ScanOrder& order, int64_t memory_limit, Mailbox& outbox)
      : order_(order),
        outbox_(outbox),
        counters_(pipeline::NewKeyCounters(plan.rules(), 0, order.job.seed)),
        piece_bytes_(
            std::min(kScanPieceBytes, memory_limit / (counters_.size() * order.key_hands + 1))) {}

  // Thread-safe.
  void Add(size_t rule, const std::vector<columnar::ArrayPtr>& key) {
    if (order_.key_hands == 0) return;
    const std::vector<std::string> dealt = counters_.at(rule).Deal(key, order_.key_hands);
    const std::scoped_lock lock(mutex_);
    for (int hand = 0; hand < order_.key_hands; ++hand) {
      std::string& held = held_[{rule, hand}];
      rules::KeyCounter::JoinHands(held, dealt[hand]);
      if (held.size() >= piece_bytes_) Send(rule, hand, held);
    }
  }

  void Flush() {
    for (auto& [place, held] : held_) Send(place.first, place.second, held);
  }

 private:
  void Send(size_t rule, int hand, std::string& held) {
    if (held.empty()) return;
    outbox_.Put({order_.first_hand() + hand, static_cast<int>(rule), std::exchange(held, {})});
  }

  const ScanOrder& order_;
  Mailbox& outbox_;
  std::map<size_t, rules::KeyCounter> counters_;
  size_t piece_bytes_;
  std::mutex mutex_;
  // By rule and hand.
  std::map<std::pair<size_t, int>, std::string> held_;
};

pipeline::RowSink::Output Into(ScanWriter* writer) {
  if (writer == nullptr) return nullptr;
  return std::bind_front(&ScanWriter::Add, writer);
}

ScanResult CheckShare(const Worker& worker, const ScanOrder& order, const OrderedJob& ordered,
                      decltype(pipeline::PassOptions::consume) consume) {
  const pipeline::Job& job = ordered.job;
  const rules::Plan& plan = job.plan();
  for (const auto& [rule, rows] : order.prepared) {
    std::get<rules::RowTest>(plan.rules().at(rule).test).prepared->AddSerialized(rows);
  }
  const auto pass = [&](const rules::Plan&, const cast::TypedSource& rows,
                        const pipeline::PassOptions& options) {
    if (order.takes_all_rows) return pipeline::RunPass(plan, rows, options);
    KeyDealer keys(plan, order, options.key_memory, worker.outbox);
    pipeline::PassCounts counts{
        pipeline::ScanRows(plan, rows, options, std::bind_front(&KeyDealer::Add, &keys))};
    keys.Flush();
    return counts;
  };
  ScanResult result{.counts = job.Count(std::move(consume), pass), .notes = ordered.source.notes()};
  if (const rules::RowSet* const rejected = plan.rejected())
    result.rejected_rows = rejected->Serialize();
  return result;
}

// The columns of the key and the partition, if transformations may change them between attempts.
std::vector<int> VaryingKeyColumns(const contract::Asset& asset) {
  std::vector<int> columns;
  if (asset.execution.transformations.empty()) return columns;
  for (int i = 0; i < std::ssize(asset.fields); ++i) {
    const std::string& name = asset.fields[i].stored_name();
    if (std::ranges::contains(asset.primary_key, name) ||
        std::ranges::contains(asset.partition_by, name)) {
      columns.push_back(i);
    }
  }
  return columns;
}

ScanResult Write(const Worker& worker, const ScanOrder& order, const OrderedJob& ordered) {
  const WriteOrder& write = order.write.value();
  ScanWriter accepted(worker, write.accepted, VaryingKeyColumns(ordered.job.asset()));
  const auto rejected =
      write.rejected ? std::make_unique<ScanWriter>(worker, *write.rejected) : nullptr;
  pipeline::Dispatch dispatch(ordered.job, ordered.added, write.dispatch, Into(&accepted),
                              Into(rejected.get()));
  ScanResult result =
      CheckShare(worker, order, ordered, std::bind_front(&pipeline::Dispatch::Add, &dispatch));
  result.rows = std::move(dispatch).Finish();
  result.accepted = accepted.Finish();
  if (rejected) result.rejected = rejected->Finish();
  return result;
}

ScanResult Scan(const Worker& worker, const ScanOrder& order, const Share& share) {
  ScanResult result;
  WithJob(worker, order.job, share, [&](const OrderedJob& job) {
    result = order.write ? Write(worker, order, job) : CheckShare(worker, order, job, nullptr);
  });
  return result;
}

}  // namespace

constexpr Step<ScanOrder, Share, ScanResult> kScan{"check rows", Scan};

}  // namespace lakepact::distributed
