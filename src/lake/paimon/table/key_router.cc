#include "lake/paimon/table/key_router.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/key_versions.h"
#include "lake/paimon/table/write_messages.h"
#include "support/columnar/ipc.h"

namespace lakepact::table {
namespace {

constexpr int64_t kParcelBytes = 2 << 20;

// A stored key goes to the writer of its bucket. A new one goes by its hash to a writer, who gives
// it one of its own buckets.
class KeyRouter final : public Router {
 public:
  KeyRouter(FileSystem& fs, const WriteOrder& order, const OrderState& state, Post post)
      : post_(std::move(post)),
        writers_(order.lanes),
        binding_(state.Bind(fs, order.root)),
        plan_(*binding_, order.options),
        versioner_(plan_, order.options),
        chunker_(order.options.memory_limit,
                 [this](arrow::RecordBatchVector chunk) { Route(std::move(chunk)); }) {
    if (!state.base || !RoutesByBase(*binding_, order.options)) return;
    const paimon::Store& store = binding_->store;
    for (paimon::IndexEntry& entry : paimon::ReadIndex(store, state.ReadBase(store).value())) {
      if (entry.type == paimon::kHashIndex)
        index_files_[entry.partition].push_back(std::move(entry));
    }
  }

  void Add(const BatchPtr& rows, const BatchRole& role) override {
    versioner_.Add(*rows, role, chunker_);
  }

  void Flush() override { chunker_.Flush(); }

 private:
  void Route(arrow::RecordBatchVector chunk) {
    const paimon::TableSchema& schema = plan_.binding.schema;
    std::vector<arrow::RecordBatchVector> by_writer(writers_);
    if (writers_ == 1) {
      by_writer.front() = std::move(chunk);
    } else {
      for (const datafile::PartitionRows& part : datafile::SplitByPartition(
               std::move(chunk), ColumnIndexes(schema.fields, schema.partition_keys))) {
        const std::string key =
            paimon::SerializeRow(part.partition, plan_.binding.paths.partition_types());
        const std::vector<std::vector<int32_t>> lanes = RowsByLane(key, *part.rows);
        for (int writer = 0; writer < writers_; ++writer) {
          const std::vector<int32_t>& rows = lanes[WriterShare{writer, writers_}.LaneIn(key).first];
          if (!rows.empty()) by_writer[writer].push_back(TakeRows(*part.rows, rows));
        }
      }
    }
    for (int writer = 0; writer < writers_; ++writer) Send(writer, by_writer[writer]);
  }

  std::vector<std::vector<int32_t>> RowsByLane(const std::string& partition,
                                               const arrow::RecordBatch& rows) {
    const paimon::Bucketing& bucketing = plan_.bucketing;
    const std::vector<int32_t> hashes =
        HashKeys(rows, bucketing.hashed_columns, plan_.binding.schema.fields);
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
      post_(writer, buffer->ToString());
    };
    for (const BatchPtr& rows : batches) {
      const int64_t row_bytes = arrow::util::TotalBufferSize(*rows) / rows->num_rows() + 1;
      const int64_t step = kParcelBytes / row_bytes + 1;
      for (int64_t row = 0; row < rows->num_rows(); row += step) {
        bytes += waiting.emplace_back(rows->Slice(row, step))->num_rows() * row_bytes;
        if (bytes >= kParcelBytes) flush();
      }
    }
    if (!waiting.empty()) flush();
  }

  Post post_;
  int writers_;
  std::shared_ptr<const Binding> binding_;
  KeyPlan plan_;
  Versioner versioner_;
  Chunker chunker_;
  // By serialized partition.
  std::map<std::string, std::vector<paimon::IndexEntry>> index_files_;
  std::mutex mutex_;
  std::map<std::string, paimon::HashIndex> indexes_;
};

}  // namespace

std::unique_ptr<Router> OpenPaimonRouter(FileSystem& fs, const WriteOrder& order,
                                         Router::Post post) {
  return std::make_unique<KeyRouter>(fs, order, Decode<OrderState>(order.state), std::move(post));
}

bool RoutesByBase(const Binding& binding, const WriteOptions& options) {
  return !options.overwrite &&
         paimon::Bucketing(binding.schema).mode == paimon::BucketMode::kDynamic;
}

}  // namespace lakepact::table
