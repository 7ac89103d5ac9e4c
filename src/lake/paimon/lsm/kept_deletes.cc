#include "lake/paimon/lsm/kept_deletes.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <limits>
#include <utility>

#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/write_settings.h"
#include "lake/rows/gather.h"

namespace lakepact::lsm {
namespace {

constexpr std::string_view kNameMark = "kept-deletes-";
// An older change may arrive, or be replayed, after any time.
constexpr int64_t kRetainForGood = std::numeric_limits<int64_t>::max();
constexpr int64_t kDeleteWriterMemory = int64_t{16} << 20;

}  // namespace

int64_t DeleteRetention(const paimon::Options& options) {
  return paimon::DurationOption(options, kDeleteRetention, kRetainForGood);
}

bool HoldsKeptDeletes(const paimon::DataFileMeta& file) {
  return file.delete_row_count == file.row_count && file.file_name.contains(kNameMark);
}

paimon::TableSchema ForKeptDeletes(paimon::TableSchema schema) {
  schema.options["data-file.prefix"] =
      paimon::WriteSettings(schema.options, /*has_key=*/true).file_prefix + std::string(kNameMark);
  return schema;
}

KeptDeletes::KeptDeletes(const paimon::DataFiles& data, const Layout& layout,
                         const Rewrite& rewrite)
    : data_(data),
      layout_(layout),
      rewrite_(rewrite),
      now_millis_(NowMillis()),
      oldest_millis_(now_millis_),
      horizon_millis_(now_millis_ - DeleteRetention(data.schema().options)) {
  for (const paimon::ManifestEntry* input : rewrite.inputs) {
    const paimon::DataFileMeta& file = input->file;
    if (!MayHaveRetractions(file) || IsClockNumber(file.min_sequence_number)) continue;
    unclocked_millis_ = std::max(unclocked_millis_, file.creation_time.value_or(0));
  }
}

bool KeptDeletes::Keeps(int8_t kind, int64_t number) {
  const bool is_clocked = IsClockNumber(number);
  // These are rows that scd2 remembers, and not deletes.
  if (is_clocked && kind == std::to_underlying(RowKind::kUpdateBefore)) return true;
  const int64_t millis =
      std::min(is_clocked ? number >> kClockBits : unclocked_millis_, now_millis_);
  if (millis <= horizon_millis_) return false;
  oldest_millis_ = std::min(oldest_millis_, millis);
  return true;
}

RunWriter& KeptDeletes::Writer() {
  if (writer_) return *writer_;
  const paimon::ManifestEntry& model = *rewrite_.inputs.front();
  return writer_.emplace(data_.store(), ForKeptDeletes(data_.schema()),
                         RunPlace{.partition = model.partition,
                                  .bucket = model.bucket,
                                  .total_buckets = model.total_buckets,
                                  .level = rewrite_.level - 1,
                                  .from_compaction = true},
                         kDeleteWriterMemory);
}

std::shared_ptr<arrow::RecordBatch> KeptDeletes::Divert(std::shared_ptr<arrow::RecordBatch> rows) {
  const auto* const kinds = rows->column_data(layout_.kind_column())->GetValues<int8_t>(1);
  if (std::none_of(kinds, kinds + rows->num_rows(), IsRetraction)) return rows;
  const auto* const numbers = rows->column_data(layout_.sequence_column())->GetValues<int64_t>(1);
  Gatherer live;
  Gatherer kept;
  live.Add(rows);
  kept.Add(rows);
  for (int64_t row = 0; row < rows->num_rows(); ++row) {
    if (!IsRetraction(kinds[row])) {
      live.Pick(0, row, row + 1);
    } else if (Keeps(kinds[row], numbers[row])) {
      kept.Pick(0, row, row + 1);
    }
  }
  if (const auto deletes = kept.Finish()) Writer().Write(deletes);
  return live.rows() > 0 ? live.Finish() : rows->Slice(0, 0);
}

std::vector<paimon::ManifestEntry> KeptDeletes::Finish() {
  if (!writer_) return {};
  std::vector<paimon::ManifestEntry> files = writer_->Finish();
  for (paimon::ManifestEntry& entry : files) entry.file.creation_time = oldest_millis_;
  return files;
}

}  // namespace lakepact::lsm
