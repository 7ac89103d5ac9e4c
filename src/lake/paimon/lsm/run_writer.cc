#include "lake/paimon/lsm/run_writer.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>
#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "formats/parquet/file.h"
#include "lake/paimon/lsm/file_entry.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/write_settings.h"
#include "lake/rows/file_schema.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/columnar/status.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::lsm {
namespace {

// As Arrow holds them. More encoders make row groups smaller, down to the minimum.
constexpr int64_t kMaxGroupBytes = int64_t{32} << 20;
constexpr int64_t kMinGroupBytes = int64_t{16} << 20;

struct EncodedGroup {
  datafile::RowGroup group;
  KeySummary keys;
};

KeySummary Summarize(const arrow::RecordBatchVector& batches, const Layout& layout) {
  const std::vector<int>& columns = layout.order().key_columns;
  KeySummary summary{.first = KeyAt(*batches.front(), columns, 0),
                     .last = KeyAt(*batches.back(), columns, batches.back()->num_rows() - 1)};
  for (const auto& batch : batches) {
    const auto* kinds = batch->column_data(layout.kind_column())->GetValues<int8_t>(1);
    summary.retractions += std::count_if(kinds, kinds + batch->num_rows(), IsRetraction);
  }
  return summary;
}

std::optional<Layout> LayoutOf(const paimon::TableSchema& schema) {
  return schema.primary_keys.empty() ? std::nullopt : std::optional(Layout(schema));
}

std::string Folder(const paimon::Store& store, const paimon::TableSchema& schema,
                   const RunPlace& place) {
  const paimon::DataPaths paths(store.root(), schema);
  return paths.BucketDirectory(paimon::DeserializeRow(place.partition, paths.partition_types()),
                               place.bucket);
}

}  // namespace

class RunWriter::Impl {
 public:
  Impl(const paimon::Store& store, const paimon::TableSchema& schema, RunPlace place,
       int64_t memory_limit)
      : fs_(store.fs()),
        schema_id_(schema.id),
        place_(std::move(place)),
        folder_(Folder(store, schema, place_)),
        layout_(LayoutOf(schema)),
        settings_(schema.options, layout_.has_value()),
        stats_(schema),
        // Delta encoding is fast and small here, and no Iceberg reader needs to know it.
        encoder_(
            {.schema = ToFileSchema(layout_ ? layout_->FileFields() : schema.fields),
             .compression = settings_.compression,
             .compression_level = settings_.compression_level},
            /*delta_columns=*/layout_ ? static_cast<int>(layout_->key_fields().size()) + 1 : 0),
        encoders_(std::clamp<int64_t>(memory_limit / kMinGroupBytes - 1, 1, CoreCount())),
        group_bytes_(std::clamp<int64_t>(memory_limit / (encoders_ + 1), 1,
                                         std::min(kMaxGroupBytes, settings_.target_file_size))) {}

  ~Impl() {
    file_.reset();
    for (const std::string& path : paths_) io::TryDelete(fs_, path);
  }

  void Write(const std::shared_ptr<arrow::RecordBatch>& input) {
    const int64_t rows = input->num_rows();
    if (rows == 0) return;
    const auto batch = datafile::DecodePoorDictionaries(input);
    const int64_t row_bytes =
        columnar::Unwrap(arrow::util::ReferencedBufferSize(*batch)) / rows + 1;
    for (int64_t row = 0; row < rows;) {
      const int64_t count = std::min(rows - row, (group_bytes_ - waiting_bytes_) / row_bytes + 1);
      waiting_.push_back(batch->Slice(row, count));
      waiting_bytes_ += count * row_bytes;
      row += count;
      if (waiting_bytes_ >= group_bytes_) StartGroup(std::launch::async);
    }
  }

  void WriteEncoded(EncodedGroup encoded) {
    if (!waiting_.empty()) StartGroup(std::launch::async);
    if (std::ssize(encoding_) > encoders_) AppendOldest();
    std::promise<EncodedGroup> done;
    done.set_value(std::move(encoded));
    encoding_.push_back(done.get_future());
  }

  const datafile::RowGroupEncoder& encoder() const { return encoder_; }

  std::vector<paimon::ManifestEntry> Finish() {
    if (!waiting_.empty()) {
      StartGroup(encoding_.empty() ? std::launch::deferred : std::launch::async);
    }
    while (!encoding_.empty()) AppendOldest();
    if (file_) CloseFile();
    paths_.clear();
    return std::exchange(entries_, {});
  }

 private:
  void StartGroup(std::launch policy) {
    if (std::ssize(encoding_) >= encoders_) AppendOldest();
    waiting_bytes_ = 0;
    encoding_.push_back(std::async(policy, &Impl::Encode, this, std::exchange(waiting_, {})));
  }

  EncodedGroup Encode(arrow::RecordBatchVector batches) const {
    if (!layout_) return {.group = encoder_.Encode(batches)};
    KeySummary keys = Summarize(batches, *layout_);
    for (auto& batch : batches) batch = layout_->ToFileColumns(*batch);
    return {.group = encoder_.Encode(batches), .keys = std::move(keys)};
  }

  void AppendOldest() {
    auto oldest = std::move(encoding_.front());
    encoding_.pop_front();
    EncodedGroup encoded = oldest.get();
    if (!file_) {
      paths_.push_back(io::Join(folder_, NextName()));
      file_.emplace(fs_, paths_.back(), encoder_);
      keys_ = {.first = std::move(encoded.keys.first)};
    }
    file_->Append(encoded.group);
    keys_.last = std::move(encoded.keys.last);
    keys_.retractions += encoded.keys.retractions;
    if (place_.only_file.empty() && file_->size() >= settings_.target_file_size) CloseFile();
  }

  std::string NextName() const {
    if (!place_.only_file.empty()) return place_.only_file;
    return fmt::format("{}{}-{}.parquet", settings_.file_prefix, uuid_, paths_.size());
  }

  void CloseFile() {
    const datafile::WrittenFile written = file_->Close();
    file_.reset();
    paimon::DataFileMeta file = DescribeFile(written, schema_id_);
    file.level = place_.level;
    file.file_source = place_.from_compaction ? 1 : 0;
    if (layout_) {
      DescribeKeyFile(*layout_, written.columns, file);
    } else {
      file.max_sequence_number = written.rows - 1;
      stats_.Write(ToPaimonStats(written.columns), file);
    }
    entries_.push_back({.partition = place_.partition,
                        .bucket = place_.bucket,
                        .total_buckets = place_.total_buckets,
                        .file = std::move(file)});
  }

  void DescribeKeyFile(const Layout& layout, std::span<const datafile::ColumnStats> columns,
                       paimon::DataFileMeta& file) const {
    const std::vector<DataType> types = TypesOf(layout.key_fields());
    file.min_key = paimon::SerializeRow(keys_.first, types);
    file.max_key = paimon::SerializeRow(keys_.last, types);
    file.delete_row_count = keys_.retractions;
    file.min_sequence_number = std::get<int64_t>(columns[types.size()].min);
    file.max_sequence_number = std::get<int64_t>(columns[types.size()].max);
    const paimon::StatsWriter key_stats(
        {.fields = layout.key_fields(), .options = {{"metadata.stats-mode", "truncate(128)"}}});
    key_stats.Write(ToPaimonStats(columns.first(types.size())), file);
    file.key_stats = std::move(file.value_stats);
    stats_.Write(ToPaimonStats(columns.subspan(types.size() + 2)), file);
  }

  FileSystem& fs_;
  const int64_t schema_id_;
  const RunPlace place_;
  const std::string folder_;
  const std::string uuid_ = NewUuid();
  const std::optional<Layout> layout_;
  const paimon::WriteSettings settings_;
  const paimon::StatsWriter stats_;
  const datafile::RowGroupEncoder encoder_;
  const int64_t encoders_;
  const int64_t group_bytes_;

  arrow::RecordBatchVector waiting_;
  int64_t waiting_bytes_ = 0;
  std::optional<datafile::ParquetFile> file_;
  // Of the open file.
  KeySummary keys_;
  // Every name given out, since a file whose close failed may exist all the same.
  std::vector<std::string> paths_;
  std::vector<paimon::ManifestEntry> entries_;
  // Last, since destroying it waits for threads that use the other members.
  std::deque<std::future<EncodedGroup>> encoding_;
};

RunWriter::RunWriter(const paimon::Store& store, const paimon::TableSchema& schema, RunPlace place,
                     int64_t memory_limit)
    : impl_(std::make_unique<Impl>(store, schema, std::move(place), memory_limit)) {}

RunWriter::~RunWriter() = default;

void RunWriter::Write(const std::shared_ptr<arrow::RecordBatch>& rows) { impl_->Write(rows); }

void RunWriter::WriteEncoded(datafile::RowGroup group, KeySummary keys) {
  impl_->WriteEncoded({std::move(group), std::move(keys)});
}

const datafile::RowGroupEncoder& RunWriter::encoder() const { return impl_->encoder(); }

std::vector<paimon::ManifestEntry> RunWriter::Finish() { return impl_->Finish(); }

}  // namespace lakepact::lsm
