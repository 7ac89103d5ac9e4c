#include "support/columnar/reorder.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_vector.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_generate.h>
#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;

// Text up to this size is copied in one move.
constexpr int32_t kShortText = 32;
constexpr size_t kPrefetchRows = 16;

BufferPtr ReorderValidity(const arrow::Array& array, std::span<const int32_t> rows) {
  if (array.null_count() == 0) return nullptr;
  BufferPtr validity = Unwrap(arrow::AllocateBitmap(std::ssize(rows)));
  arrow::internal::GenerateBitsUnrolled(
      validity->mutable_data(), 0, std::ssize(rows),
      [bits = array.null_bitmap_data(), offset = array.offset(), row = rows.begin()]() mutable {
        return arrow::bit_util::GetBit(bits, offset + *row++);
      });
  return validity;
}

// Arrow's kernel waits for memory at each value. Here all places are found first, so that the
// processor can fetch several at once. Null if the result outgrows an array.
ArrayPtr ReorderText(const arrow::StringArray& text, std::span<const int32_t> rows) {
  const int32_t* const old_offsets = text.raw_value_offsets();
  const BufferPtr offsets = Unwrap(arrow::AllocateBuffer((std::ssize(rows) + 1) * 4));
  auto* const bounds = offsets->mutable_data_as<int32_t>();
  std::vector<int32_t> starts(rows.size() + kPrefetchRows);
  int64_t size = bounds[0] = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    starts[i] = old_offsets[rows[i]];
    size += old_offsets[rows[i] + 1] - starts[i];
    bounds[i + 1] = static_cast<int32_t>(size);
  }
  if (!std::in_range<int32_t>(size)) return nullptr;

  const BufferPtr bytes = Unwrap(arrow::AllocateBuffer(size));
  const uint8_t* const from = text.raw_data();
  uint8_t* const to = bytes->mutable_data();
  const int32_t last_start = old_offsets[text.length()] - kShortText;
  const int64_t last_bound = size - kShortText;
  for (size_t i = 0; i < rows.size(); ++i) {
    __builtin_prefetch(from + starts[i + kPrefetchRows]);
    const int32_t length = bounds[i + 1] - bounds[i];
    if (length <= kShortText && starts[i] <= last_start && bounds[i] <= last_bound) {
      std::memcpy(to + bounds[i], from + starts[i], kShortText);
    } else {
      std::copy_n(from + starts[i], length, to + bounds[i]);
    }
  }
  return std::make_shared<arrow::StringArray>(std::ssize(rows), offsets, bytes,
                                              ReorderValidity(text, rows));
}

}  // namespace

ArrayPtr Reorder(const arrow::Array& array, std::span<const int32_t> rows) {
  if (array.type_id() == arrow::Type::STRING && !rows.empty()) {
    if (auto text = ReorderText(static_cast<const arrow::StringArray&>(array), rows)) return text;
  }
  const arrow::Int32Array indexes(std::ssize(rows), arrow::Buffer::Wrap(rows.data(), rows.size()));
  return Unwrap(arrow::compute::Take(array, indexes, arrow::compute::TakeOptions::NoBoundsCheck()));
}

}  // namespace lakepact::columnar
