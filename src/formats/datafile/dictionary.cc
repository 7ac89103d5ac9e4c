#include "formats/datafile/dictionary.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/api_vector.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

using columnar::Check;
using columnar::Unwrap;

// Beyond this the encoder's hash table leaves the cache, and compression alone does as well.
constexpr double kMaxEntries = 1 << 15;
constexpr double kMinUsesPerEntry = 4;
constexpr int64_t kMinSample = 256;
constexpr int64_t kMaxDictionaryBytes = 1 << 20;
// A dictionary this small is kept even for a single row, since one decoded slice would force a
// merge to decode the whole column.
constexpr int64_t kTinyDictionaryBytes = 512;

// One row from each stretch of `stride`, at a scattered place so that no period is matched.
std::unordered_map<std::string_view, int> CountSample(const arrow::ArrayVector& chunks,
                                                      int64_t stride) {
  std::unordered_map<std::string_view, int> counts;
  uint64_t stretch = 0;
  int64_t row = 0;
  int64_t chunk_start = 0;
  for (const auto& chunk : chunks) {
    while (row < chunk_start + chunk->length()) {
      if (chunk->IsValid(row - chunk_start))
        ++counts[columnar::BytesAt(*chunk->data(), row - chunk_start)];
      ++stretch;
      row = stretch * stride + ((stretch * stretch * 0x9E3779B97F4A7C15) >> 32) % stride;
    }
    chunk_start += chunk->length();
  }
  return counts;
}

class DictionaryMerger {
 public:
  explicit DictionaryMerger(int64_t rows) { Check(indexes_.Reserve(rows)); }

  void Add(const arrow::DictionaryArray& chunk) {
    const auto& entries = static_cast<const arrow::StringArray&>(*chunk.dictionary());
    const auto* old_indexes = chunk.data()->GetValues<int32_t>(1);
    renumbered_.assign(entries.length(), -1);
    const int64_t rows = chunk.length();
    const bool has_nulls = chunk.null_count() > 0;
    new_indexes_.assign(rows, 0);
    for (int64_t row = 0; row < rows; ++row) {
      if (has_nulls && chunk.IsNull(row)) continue;
      int32_t& index = renumbered_[old_indexes[row]];
      if (index < 0) index = Intern(entries.GetView(old_indexes[row]));
      new_indexes_[row] = index;
    }
    Check(
        indexes_.AppendValues(new_indexes_.data(), rows, chunk.null_bitmap_data(), chunk.offset()));
  }

  bool too_large() const { return entries_.value_data_length() > kMaxDictionaryBytes; }

  std::shared_ptr<arrow::DictionaryArray> Finish() {
    return std::make_shared<arrow::DictionaryArray>(
        arrow::dictionary(arrow::int32(), arrow::utf8()), Unwrap(indexes_.Finish()),
        Unwrap(entries_.Finish()));
  }

 private:
  int32_t Intern(std::string_view value) {
    const auto [entry, added] = known_.try_emplace(value, static_cast<int32_t>(known_.size()));
    if (added) Check(entries_.Append(value));
    return entry->second;
  }

  arrow::Int32Builder indexes_;
  arrow::StringBuilder entries_;
  std::unordered_map<std::string_view, int32_t> known_;
  std::vector<int32_t> renumbered_;
  std::vector<int32_t> new_indexes_;
};

int64_t CountRows(const arrow::ArrayVector& chunks) {
  int64_t rows = 0;
  for (const auto& chunk : chunks) rows += chunk->length();
  return rows;
}

// Null unless all chunks are encoded, and the values in use are some and fit one page.
std::shared_ptr<arrow::Array> MergeDictionaries(const arrow::ArrayVector& chunks) {
  const auto is_encoded = [](const auto& chunk) {
    return chunk->type_id() == arrow::Type::DICTIONARY;
  };
  if (!std::ranges::all_of(chunks, is_encoded)) return nullptr;
  DictionaryMerger merger(CountRows(chunks));
  for (const auto& chunk : chunks) {
    merger.Add(static_cast<const arrow::DictionaryArray&>(*chunk));
    if (merger.too_large()) return nullptr;
  }
  const auto merged = merger.Finish();
  return merged->dictionary()->length() > 0 ? merged : nullptr;
}

}  // namespace

bool RepeatsEnough(const arrow::ArrayVector& chunks) {
  const int64_t rows = CountRows(chunks);
  // Repeats appear in a sample of about the square root of the number of distinct values.
  const int64_t wanted = std::max(kMinSample, static_cast<int64_t>(2 * std::sqrt(rows)));
  const int64_t stride = std::max<int64_t>(1, rows / wanted);
  const auto counts = CountSample(chunks, stride);
  double sampled = 0;
  double once = 0;
  double twice = 0;
  for (const auto& [value, count] : counts) {
    sampled += count;
    once += count == 1 ? 1 : 0;
    twice += count == 2 ? 1 : 0;
  }
  // The Chao1 estimate of the values that the sample missed.
  const double unseen = stride == 1 ? 0 : once * (once - 1) / (2 * (twice + 1));
  const double distinct = counts.size() + unseen;
  return sampled > 0 && distinct <= std::min(kMaxEntries, sampled * stride / kMinUsesPerEntry);
}

std::shared_ptr<arrow::Array> Decode(const std::shared_ptr<arrow::Array>& array) {
  if (array->type_id() != arrow::Type::DICTIONARY) return array;
  const auto& encoded = static_cast<const arrow::DictionaryArray&>(*array);
  return Unwrap(arrow::compute::Take(*encoded.dictionary(), *encoded.indices()));
}

std::shared_ptr<arrow::RecordBatch> DecodePoorDictionaries(
    std::shared_ptr<arrow::RecordBatch> batch) {
  for (int index = 0; index < batch->num_columns(); ++index) {
    const auto column = batch->column(index);
    if (column->type_id() != arrow::Type::DICTIONARY) continue;
    const arrow::Array& entries = *static_cast<const arrow::DictionaryArray&>(*column).dictionary();
    const bool is_small = entries.length() <= column->length() / 2 ||
                          arrow::util::TotalBufferSize(entries) <= kTinyDictionaryBytes;
    if (entries.null_count() == 0 && is_small) continue;
    const auto field = batch->schema()->field(index)->WithType(entries.type());
    batch = Unwrap(batch->SetColumn(index, field, Decode(column)));
  }
  return batch;
}

arrow::ArrayVector GatherColumn(const arrow::RecordBatchVector& batches, int index) {
  arrow::ArrayVector chunks;
  for (const auto& batch : batches) chunks.push_back(batch->column(index));
  if (auto merged = MergeDictionaries(chunks)) return {std::move(merged)};
  std::ranges::transform(chunks, chunks.begin(), Decode);
  return chunks;
}

}  // namespace lakepact::datafile
