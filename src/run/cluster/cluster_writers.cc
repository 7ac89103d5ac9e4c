#include "run/cluster/cluster_writers.h"

#include <ranges>
#include <utility>

#include "sinks/all/connectors.h"
#include "support/base/parallel.h"

namespace lakepact::distributed {
namespace {

table::WrittenFiles HandOver(table::Writer& writer, LedgerFileSystem& fs) {
  table::WrittenFiles files = writer.Finish();
  writer.KeepFiles(true);
  fs.HandOver();
  return files;
}

table::WrittenFiles WriteLane(const Executor& executor, const SinkOrder& order, const int& lane) {
  LedgerFileSystem fs(executor.fs, order.write.root, order.ledger);
  const std::unique_ptr<table::Writer> writer = sink::OpenWriter(fs, order.write, lane);
  ParallelFor(executor.inbox.size(),
              [&](size_t i) { writer->Receive(executor.inbox.Get(i).bytes); });
  return HandOver(*writer, fs);
}

}  // namespace

constexpr Step<SinkOrder, int, table::WrittenFiles> kWriteBuckets{"write buckets", WriteLane};

ClusterWriters::ClusterWriters(FileSystem& fs, Cluster& cluster, const table::Committer& committer)
    : cluster_(cluster), committer_(committer), ledger_(fs, committer.order().root) {}

std::vector<table::WrittenFiles> ClusterWriters::Finish(bool reroute) {
  const SinkOrder now = order();
  if (now.write.lanes == 0) return files_;
  if (reroute) resend_();
  const std::vector<int> lanes(std::from_range, std::views::iota(0, now.write.lanes));
  files_ = kWriteBuckets.Run(cluster_, now, lanes, {.inbox = Flow::Inbox::kShuffled});
  return files_;
}

void ClusterWriters::KeepFiles(bool keep) {
  std::vector<std::string> paths;
  if (keep) {
    for (const table::WrittenFiles& files : files_) paths.append_range(files.paths);
  }
  ledger_.Keep(std::move(paths));
}

ScanWriter::ScanWriter(const Executor& executor, const SinkOrder& order)
    : fs_(executor.fs, order.write.root, order.ledger) {
  if (order.write.lanes == 0) {
    writer_ = sink::OpenWriter(fs_, order.write, /*lane=*/0);
    return;
  }
  router_ =
      sink::OpenRouter(fs_, order.write, [&outbox = executor.outbox](int lane, std::string parcel) {
        outbox.Put({.address = lane, .bytes = std::move(parcel)});
      });
}

void ScanWriter::Add(const std::shared_ptr<arrow::RecordBatch>& rows,
                     const table::BatchRole& role) {
  writer_ ? writer_->Add(rows, role) : router_->Add(rows, role);
}

table::WrittenFiles ScanWriter::Finish() {
  if (writer_) return HandOver(*writer_, fs_);
  router_->Flush();
  return {};
}

}  // namespace lakepact::distributed
