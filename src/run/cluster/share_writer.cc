#include "run/cluster/share_writer.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/append_files.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/key_versions.h"
#include "support/columnar/ipc.h"

namespace lakepact::distributed {
namespace {

using table::BatchPtr;

constexpr int64_t kPieceBytes = 2 << 20;

class AppendWriter final : public ShareWriter {
 public:
  AppendWriter(FileSystem& fs, const TableOrder& order)
      : overwrite_(order.options.overwrite),
        table_(fs, order),
        files_(table_.binding(), order.options) {}

  void Add(const BatchPtr& rows, const table::BatchRole& role) override { files_.Add(*rows, role); }

  NewFiles Finish() override {
    files_.Finish();
    files_.KeepFiles(true);
    NewFiles written = table_.HandOver(files_.Request(overwrite_));
    written.deliveries = files_.FindDeliveries();
    return written;
  }

 private:
  bool overwrite_;
  OrderedTable table_;
  table::AppendFiles files_;
};

// A stored key goes to the writer of its bucket. A new one goes by its hash to a writer, who gives
// it one of its own buckets.
class Router final : public ShareWriter {
 public:
  Router(const Executor& executor, const TableOrder& order)
      : outbox_(executor.outbox),
        writers_(order.writers),
        table_(executor.fs, order),
        plan_(table_.binding(), order.options),
        versioner_(plan_, order.options),
        chunker_(order.options.memory_limit,
                 [this](arrow::RecordBatchVector chunk) { Route(std::move(chunk)); }) {
    if (writers_ == 1 || !order.base || !RoutesByBase(plan_.binding, order.options)) return;
    for (paimon::IndexEntry& entry :
         paimon::ReadIndex(plan_.binding.store, table_.ReadBase().value())) {
      if (entry.type == paimon::kHashIndex)
        index_files_[entry.partition].push_back(std::move(entry));
    }
  }

  void Add(const BatchPtr& rows, const table::BatchRole& role) override {
    versioner_.Add(*rows, role, chunker_);
  }

  NewFiles Finish() override {
    chunker_.Flush();
    return {};
  }

 private:
  void Route(arrow::RecordBatchVector chunk) {
    const paimon::TableSchema& schema = plan_.binding.schema;
    std::vector<arrow::RecordBatchVector> by_writer(writers_);
    if (writers_ == 1) {
      by_writer.front() = std::move(chunk);
    } else {
      for (const datafile::PartitionRows& part : datafile::SplitByPartition(
               std::move(chunk), table::ColumnIndexes(schema.fields, schema.partition_keys))) {
        const std::string key =
            paimon::SerializeRow(part.partition, plan_.binding.paths.partition_types());
        const std::vector<std::vector<int32_t>> lanes = RowsByLane(key, *part.rows);
        for (int writer = 0; writer < writers_; ++writer) {
          const std::vector<int32_t>& rows =
              lanes[table::WriterShare{writer, writers_}.LaneIn(key).first];
          if (!rows.empty()) by_writer[writer].push_back(table::TakeRows(*part.rows, rows));
        }
      }
    }
    for (int writer = 0; writer < writers_; ++writer) Send(writer, by_writer[writer]);
  }

  std::vector<std::vector<int32_t>> RowsByLane(const std::string& partition,
                                               const arrow::RecordBatch& rows) {
    const paimon::Bucketing& bucketing = plan_.bucketing;
    const std::vector<int32_t> hashes =
        table::HashKeys(rows, bucketing.hashed_columns, plan_.binding.schema.fields);
    const paimon::HashIndex* const index = IndexOf(partition);
    const std::vector<int> stored = index != nullptr ? index->Find(hashes) : std::vector<int>();
    const int count =
        bucketing.count > 0 ? bucketing.count : std::min(writers_, bucketing.max_buckets);
    std::vector<std::vector<int32_t>> lanes(writers_);
    for (int32_t row = 0; row < std::ssize(hashes); ++row) {
      const int bucket = index != nullptr && stored[row] >= 0
                             ? stored[row]
                             : paimon::FixedBucket(hashes[row], count);
      lanes[bucket % writers_].push_back(row);
    }
    return lanes;
  }

  const paimon::HashIndex* IndexOf(const std::string& partition) {
    const auto files = index_files_.find(partition);
    if (files == index_files_.end()) return nullptr;
    const std::scoped_lock lock(mutex_);
    return &indexes_.try_emplace(partition, plan_.binding.store, plan_.bucketing, files->second)
                .first->second;
  }

  void Send(int writer, const arrow::RecordBatchVector& batches) {
    arrow::RecordBatchVector waiting;
    int64_t bytes = 0;
    const auto flush = [&] {
      // Joining also drops the values of a dictionary that no row has.
      const auto buffer =
          columnar::ToIpc(*datafile::Join(std::exchange(waiting, {})), std::exchange(bytes, 0));
      outbox_.Put({.address = writer, .bytes = buffer->ToString()});
    };
    for (const BatchPtr& rows : batches) {
      const int64_t row_bytes = arrow::util::TotalBufferSize(*rows) / rows->num_rows() + 1;
      const int64_t step = kPieceBytes / row_bytes + 1;
      for (int64_t row = 0; row < rows->num_rows(); row += step) {
        bytes += waiting.emplace_back(rows->Slice(row, step))->num_rows() * row_bytes;
        if (bytes >= kPieceBytes) flush();
      }
    }
    if (!waiting.empty()) flush();
  }

  Mailbox& outbox_;
  int writers_;
  OrderedTable table_;
  table::KeyPlan plan_;
  table::Versioner versioner_;
  table::Chunker chunker_;
  // By serialized partition.
  std::map<std::string, std::vector<paimon::IndexEntry>> index_files_;
  std::mutex mutex_;
  std::map<std::string, paimon::HashIndex> indexes_;
};

}  // namespace

std::unique_ptr<ShareWriter> ShareWriter::Open(const Executor& executor, const TableOrder& order) {
  if (order.writers > 0) return std::make_unique<Router>(executor, order);
  return std::make_unique<AppendWriter>(executor.fs, order);
}

bool RoutesByBase(const table::Binding& binding, const table::WriteOptions& options) {
  return !options.overwrite &&
         paimon::Bucketing(binding.schema).mode == paimon::BucketMode::kDynamic;
}

}  // namespace lakepact::distributed
