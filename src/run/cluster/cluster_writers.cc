#include "run/cluster/cluster_writers.h"

#include <arrow/record_batch.h>
#include <numeric>
#include <ranges>
#include <utility>

#include "run/cluster/row_hashes.h"
#include "sinks/all/connectors.h"
#include "support/base/parallel.h"

namespace lakepact::distributed {
namespace {

// The tag of a piece that holds a digest of keys, and no parcel.
constexpr int kRoutedTag = 1;

table::WrittenFiles HandOver(table::Writer& writer, LedgerFileSystem& fs) {
  table::WrittenFiles files = writer.Finish();
  writer.KeepFiles(true);
  fs.HandOver();
  return files;
}

TaskFiles WriteLane(const Worker& worker, const SinkOrder& order, const int& lane) {
  LedgerFileSystem fs(worker.fs, order.write.root, order.ledger);
  const std::unique_ptr<table::Writer> writer = sink::OpenWriter(fs, order.write, lane);
  std::atomic<uint64_t> routed = 0;
  ParallelFor(worker.inbox.size(), [&](size_t i) {
    const Piece piece = worker.inbox.Get(i);
    if (piece.tag == kRoutedTag) {
      routed += Decode<uint64_t>(piece.bytes);
    } else {
      writer->Receive(piece.bytes);
    }
  });
  return {HandOver(*writer, fs), routed};
}

}  // namespace

constexpr Step<SinkOrder, int, TaskFiles> kWriteBuckets{"write buckets", WriteLane};

ClusterWriters::ClusterWriters(FileSystem& fs, Cluster& cluster, const table::Committer& committer)
    : cluster_(cluster), committer_(committer), ledger_(fs, committer.order().root) {}

void ClusterWriters::Take(TaskFiles written) {
  files_.push_back(std::move(written.files));
  routed_ += written.routed;
}

std::vector<table::WrittenFiles> ClusterWriters::Finish(bool reroute) {
  const SinkOrder now = order();
  if (now.write.lanes == 0) return files_;
  if (reroute) resend_();
  const std::vector<int> lanes(std::from_range, std::views::iota(0, now.write.lanes));
  files_.clear();
  for (auto& lane : kWriteBuckets.Run(cluster_, now, lanes, {.inbox = Flow::Inbox::kShuffled})) {
    if (lane.routed != routed_) {
      throw Error(codes::kClusterFailed,
                  "the transformations gave other rows when a task was repeated",
                  "run again; keys and filters that depend on random() or the time can cause this");
    }
    files_.push_back(std::move(lane.files));
  }
  return files_;
}

void ClusterWriters::KeepFiles(bool keep) {
  std::vector<std::string> paths;
  if (keep) {
    for (const table::WrittenFiles& files : files_) paths.append_range(files.paths);
  }
  ledger_.Keep(std::move(paths));
}

ScanWriter::ScanWriter(const Worker& worker, const SinkOrder& order, std::vector<int> key_columns)
    : outbox_(worker.outbox),
      lanes_(order.write.lanes),
      key_columns_(std::move(key_columns)),
      fs_(worker.fs, order.write.root, order.ledger) {
  if (order.write.lanes == 0) {
    writer_ = sink::OpenWriter(fs_, order.write, /*lane=*/0);
    return;
  }
  router_ = sink::OpenRouter(fs_, order.write, [this](int lane, std::string parcel) {
    outbox_.Put({.address = lane, .bytes = std::move(parcel)});
  });
}

void ScanWriter::Add(const std::shared_ptr<arrow::RecordBatch>& rows,
                     const table::BatchRole& role) {
  if (writer_) return writer_->Add(rows, role);
  router_->Add(rows, role);
  if (key_columns_.empty()) return;
  std::vector<columnar::ArrayPtr> key;
  key.reserve(key_columns_.size());
  for (const int column : key_columns_) key.push_back(rows->column(column));
  const std::vector<uint64_t> hashes = HashRows(key, rows->num_rows());
  routed_ += std::reduce(hashes.begin(), hashes.end());
}

TaskFiles ScanWriter::Finish() {
  if (writer_) return {HandOver(*writer_, fs_)};
  router_->Flush();
  for (int lane = 0; lane < lanes_ && !key_columns_.empty(); ++lane) {
    outbox_.Put({.address = lane, .tag = kRoutedTag, .bytes = Encode(routed_.load())});
  }
  return {.routed = routed_};
}

}  // namespace lakepact::distributed
