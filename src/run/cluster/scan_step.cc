#include "run/cluster/scan_step.h"

#include <mutex>
#include <utility>

#include "check/rules/row_set.h"
#include "run/pass/partition_gate.h"
#include "run/pass/repeated_keys.h"
#include "run/pass/row_sink.h"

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

ScanResult Check(const Executor& executor, const ScanOrder& order, const OrderedJob& ordered,
                 decltype(pipeline::PassOptions::consume) consume) {
  const pipeline::Job& job = ordered.job;
  const rules::Plan& plan = job.plan();
  for (const auto& [rule, rows] : order.prepared) {
    std::get<rules::RowTest>(plan.rules().at(rule).test).prepared->AddSerialized(rows);
  }
  const auto pass = [&](const rules::Plan&, const cast::TypedSource& rows,
                        const pipeline::PassOptions& options) {
    KeyDealer keys(plan, order, options.key_memory, executor.outbox);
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

ScanResult Write(const Executor& executor, const ScanOrder& order, const OrderedJob& ordered) {
  const WriteOrder& write = order.write.value();
  std::vector<pipeline::AddedColumn> added = ordered.added;
  for (size_t i = 0; i < added.size(); ++i) added[i].text = write.added_texts.at(i);
  const auto accepted = std::make_unique<ScanWriter>(executor, write.accepted);
  const auto rejected =
      write.rejected ? std::make_unique<ScanWriter>(executor, *write.rejected) : nullptr;
  pipeline::RowSink sink(ordered.job, added, write.run_id, write.now, Into(accepted.get()),
                         Into(rejected.get()));
  const table::Schema& schema = write.schema;
  const pipeline::PartitionPlan plan;
  pipeline::PartitionGate gate({ordered.job, schema, added, write.run_id, write.now}, schema, plan);
  const auto consume = [&](const cast::Batch& batch, const pipeline::Verdict& verdict) {
    if (write.accepted.write.options.overwrite) gate.Count(batch, verdict);
    sink.Add(batch, verdict);
  };
  ScanResult result = Check(executor, order, ordered, consume);
  result.partitions = gate.counts();
  result.rejections = sink.rejections();
  result.accepted = accepted->Finish();
  if (rejected) result.rejected = rejected->Finish();
  return result;
}

ScanResult Scan(const Executor& executor, const ScanOrder& order, const Share& share) {
  ScanResult result;
  WithJob(executor, order.job, share, [&](const OrderedJob& job) {
    result = order.write ? Write(executor, order, job) : Check(executor, order, job, nullptr);
  });
  return result;
}

}  // namespace

constexpr Step<ScanOrder, Share, ScanResult> kScan{"check rows", Scan};

}  // namespace lakepact::distributed
