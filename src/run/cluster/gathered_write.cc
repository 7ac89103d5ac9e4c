#include "run/cluster/gathered_write.h"

#include <arrow/buffer.h>
#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "lake/paimon/table/key_files.h"
#include "lake/paimon/table/run_commit.h"
#include "run/cluster/share_writer.h"
#include "support/base/parallel.h"
#include "support/columnar/ipc.h"

namespace lakepact::distributed {
namespace {

NewFiles WriteOwnBuckets(const Executor& executor, const TableOrder& order, const int& writer) {
  if (executor.inbox.size() == 0) return {};
  OrderedTable table(executor.fs, order);
  table::KeyFiles files(table.binding(), order.options, [&] { return table.ReadBase(); },
                        {writer, order.writers});
  ParallelFor(executor.inbox.size(), [&](size_t i) {
    files.input().Add(columnar::FromIpc(arrow::Buffer::FromString(executor.inbox.Get(i).bytes)));
  });
  paimon::CommitRequest request = files.Finish();
  files.KeepFiles(true);
  return table.HandOver(std::move(request));
}

std::vector<std::string> PathsOf(const table::Binding& binding, const NewFiles& files) {
  std::vector<std::string> paths;
  paths.reserve(files.data.size() + files.index.size());
  for (const paimon::ManifestEntry& entry : files.data)
    paths.push_back(binding.paths.FilePath(entry));
  for (const paimon::IndexEntry& entry : files.index)
    paths.push_back(paimon::IndexFilePath(binding.store, entry));
  return paths;
}

}  // namespace

constexpr Step<TableOrder, int, NewFiles> kWriteBuckets{"write buckets", WriteOwnBuckets};

GatheredWrite::GatheredWrite(Cluster& cluster, const table::Binding& binding,
                             const table::WriteOptions& options, int width)
    : GuardedWrite(binding),
      cluster_(cluster),
      scope_(options.partition, binding.schema),
      ledger_(binding.store),
      order_(OrderFor(binding, options, ledger_)) {
  if (binding.schema.primary_keys.empty()) return;
  plan_.emplace(binding, options);
  // Where a key may be in any partition, no bucket can be written without regard to the others.
  order_.writers = plan_->moves_keys() ? 1 : width;
  routes_by_base_ = order_.writers > 1 && RoutesByBase(binding, options);
  if (routes_by_base_) MoveToNewestBase();
}

void GatheredWrite::Take(NewFiles files) {
  files_.data.append_range(files.data | std::views::as_rvalue);
  files_.index.append_range(files.index | std::views::as_rvalue);
  files_.replaced.append_range(files.replaced | std::views::as_rvalue);
  files_.deliveries.runs.merge(files.deliveries.runs);
  files_.deliveries.gaps.merge(files.deliveries.gaps);
}

void GatheredWrite::AddRows(const arrow::RecordBatch&, const table::BatchRole&) {
  throw Error(codes::kInternal, "the driver writes no rows");
}

void GatheredWrite::FinishFiles() {
  if (plan_) return WriteBuckets();
  int64_t sequence = 0;
  for (paimon::ManifestEntry& entry : files_.data) {
    entry.file.min_sequence_number = sequence;
    sequence += entry.file.row_count;
    entry.file.max_sequence_number = sequence - 1;
  }
}

void GatheredWrite::MoveToNewestBase() {
  base_ = binding().store.LatestSnapshot();
  order_.base = base_.transform([](const paimon::Snapshot& base) { return base.id; });
}

void GatheredWrite::WriteBuckets() {
  if (!routes_by_base_) MoveToNewestBase();
  files_ = {};
  const std::vector<int> writers(std::from_range, std::views::iota(0, order_.writers));
  for (NewFiles& files :
       kWriteBuckets.Run(cluster_, order_, writers, {.inbox = Flow::Inbox::kShuffled})) {
    Take(std::move(files));
  }
  std::ranges::stable_sort(files_.data, {}, [](const paimon::ManifestEntry& entry) {
    return std::tie(entry.partition, entry.bucket);
  });
}

paimon::CommitRequest GatheredWrite::Request() const {
  paimon::CommitRequest request{.added = files_.data, .index_added = files_.index, .base = base_};
  if (plan_) request.isolation = plan_->IsolationOf(order_.options.overwrite);
  if (!order_.options.overwrite) return request;
  std::vector<std::vector<Datum>> partitions;
  partitions.reserve(files_.replaced.size());
  for (const std::string& partition : files_.replaced) {
    partitions.push_back(paimon::DeserializeRow(partition, binding().paths.partition_types()));
  }
  request.replaced = scope_.Replaced(partitions);
  return request;
}

table::CommitResult GatheredWrite::CommitFiles(const table::CommitOptions& options) {
  table::CommitResult result;
  const auto commit = [&] {
    paimon::CommitRequest request = Request();
    if (!plan_) table::AttachDeliveries(binding().store, files_.deliveries, request);
    result = table::CommitFilesOfRun(binding(), std::move(request), options, [&](bool keep) {
      ledger_.Keep(keep ? PathsOf(binding(), files_) : std::vector<std::string>());
    });
  };
  if (!plan_) {
    commit();
    return result;
  }
  bool is_current = true;
  const auto attempt = [&] {
    if (!std::exchange(is_current, false)) {
      if (routes_by_base_) {
        MoveToNewestBase();
        resend_();
      }
      WriteBuckets();
    }
    commit();
  };
  paimon::RedoIfStale(binding().schema, attempt, binding().settings.commit_timeout_millis);
  return result;
}

}  // namespace lakepact::distributed
