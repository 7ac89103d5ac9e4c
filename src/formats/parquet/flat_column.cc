#include "formats/parquet/flat_column.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/buffer_builder.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_generate.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/parquet/checks.h"
#include "lakepact/datum.h"
#include "support/columnar/arrays.h"

namespace lakepact::datafile {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;
using DataPtr = std::shared_ptr<arrow::ArrayData>;
using columnar::TypePtr;

// The rows of one call to the library, whose output is still in the cache when it is worked on.
constexpr int64_t kStepRows = 2048;
constexpr int64_t kMostEmptyPages = kBatchRows;
// Text up to this size is copied in one move.
constexpr uint32_t kShortText = 32;
constexpr int64_t kMaxTextBytes = std::numeric_limits<int32_t>::max() - kShortText;

template <typename T>
BufferPtr Allocate(int64_t count) {
  return ValueOf(arrow::AllocateBuffer(count * int64_t{sizeof(T)}));
}

// Takes a batch's rows step by step, and collects which of them are null.
class Steps {
 public:
  explicit Steps(int64_t rows) : rows_(rows) {}

  bool done() const { return next_ == rows_; }
  int64_t next() const { return next_; }
  int64_t wanted() const { return std::min(kStepRows, rows_ - next_); }
  /// For the library to fill: 1 for a value and 0 for a null.
  int16_t* levels() { return levels_.data(); }

  /// Ends a step of `rows` rows, of which `present` have a value. False if it had none, which the
  /// library reports for an empty page and at the column's end alike.
  bool Advance(int64_t rows, int64_t present) {
    if (rows == 0) {
      Require(++empty_steps_ <= kMostEmptyPages);
      return false;
    }
    if (present < rows) {
      Require(std::count(levels(), levels() + rows, 1) == present);
      if (!validity_) {
        validity_ = ValueOf(arrow::AllocateBitmap(rows_));
        std::memset(validity_->mutable_data(), 0xFF, validity_->size());
      }
      arrow::internal::GenerateBitsUnrolled(validity_->mutable_data(), next_, rows,
                                            [level = levels()]() mutable { return *level++ == 1; });
      nulls_ += rows - present;
    } else if (validity_) {
      // The last step with nulls cleared the rest of its last byte.
      arrow::bit_util::SetBitsTo(validity_->mutable_data(), next_, rows, true);
    }
    next_ += rows;
    return true;
  }

  /// Moves the values of the step that just ended to their rows, and zeroes the other rows.
  template <typename T>
  void Spread(T* values, int64_t rows, int64_t present) const {
    for (int64_t row = rows - 1; row >= present; --row) {
      const bool has_value = levels_[row] == 1;
      present -= has_value;
      const T value = values[present];
      values[row] = has_value ? value : T{};
    }
  }

  template <typename... Buffers>
  DataPtr Finish(const TypePtr& type, Buffers... buffers) const {
    return arrow::ArrayData::Make(type, rows_, {validity_, std::move(buffers)...}, nulls_);
  }

 private:
  int64_t rows_;
  int64_t next_ = 0;
  int64_t nulls_ = 0;
  int64_t empty_steps_ = 0;
  BufferPtr validity_;
  std::array<int16_t, kStepRows> levels_{};
};

template <typename Physical>
class TypedColumn : public FlatColumn {
 public:
  TypedColumn(std::shared_ptr<parquet::ColumnReader> reader, TypePtr type)
      : reader_(std::move(reader)), type_(std::move(type)) {}

 protected:
  auto& reader() { return static_cast<parquet::TypedColumnReader<Physical>&>(*reader_); }
  const TypePtr& type() const { return type_; }

 private:
  std::shared_ptr<parquet::ColumnReader> reader_;
  TypePtr type_;
};

// Numbers that Arrow holds as `Held`.
template <typename Physical, typename Held = Physical::c_type>
class NumberColumn final : public TypedColumn<Physical> {
 public:
  using TypedColumn<Physical>::TypedColumn;

  DataPtr Read(int64_t rows) override {
    const BufferPtr values = Allocate<Held>(rows);
    Steps steps(rows);
    while (!steps.done()) {
      Held* const out = values->mutable_data_as<Held>() + steps.next();
      if constexpr (std::is_same_v<Held, Stored>) {
        ReadStep(steps, out);
      } else {
        std::array<Stored, kStepRows> narrow;
        std::copy_n(narrow.data(), ReadStep(steps, narrow.data()), out);
      }
    }
    return steps.Finish(this->type(), values);
  }

 private:
  using Stored = Physical::c_type;

  int64_t ReadStep(Steps& steps, Stored* out) {
    int64_t present = 0;
    const int64_t rows =
        this->reader().ReadBatch(steps.wanted(), steps.levels(), nullptr, out, &present);
    if (steps.Advance(rows, present)) steps.Spread(out, rows, present);
    return rows;
  }
};

// Text in plain pages.
class TextColumn final : public TypedColumn<parquet::ByteArrayType> {
 public:
  using TypedColumn::TypedColumn;

  DataPtr Read(int64_t rows) override {
    const BufferPtr offsets = Allocate<int32_t>(rows + 1);
    offsets->mutable_data_as<int32_t>()[0] = 0;
    arrow::BufferBuilder bytes;
    Steps steps(rows);
    while (!steps.done()) {
      int32_t* const bounds = offsets->mutable_data_as<int32_t>() + steps.next();
      int64_t present = 0;
      const int64_t count =
          reader().ReadBatch(steps.wanted(), steps.levels(), nullptr, values_.data(), &present);
      if (!steps.Advance(count, present)) continue;
      const auto values = std::span(values_).first(present);
      MakeRoom(values, static_cast<double>(rows) / steps.next(), bytes);
      Copy(values, bounds, bytes);
      // A null ends where the value before it does.
      for (int64_t row = count; row > present; --row) {
        bounds[row] = bounds[present];
        present -= steps.levels()[row - 1] == 1;
      }
    }
    // Memory limits count a buffer's size and not its capacity.
    const bool shrinks = bytes.capacity() > bytes.length() + bytes.length() / 4;
    return steps.Finish(type(), offsets, ValueOf(bytes.Finish(shrinks)));
  }

 private:
  // The whole batch is likely to take `scale` times the bytes so far.
  static void MakeRoom(std::span<const parquet::ByteArray> values, double scale,
                       arrow::BufferBuilder& bytes) {
    int64_t needed = bytes.length();
    for (const parquet::ByteArray& value : values) needed += value.len;
    Require(needed <= kMaxTextBytes);
    if (needed + kShortText <= bytes.capacity()) return;
    const auto likely =
        std::min(static_cast<int64_t>(needed * scale * 1.06), std::max(2 * needed, kBatchBytes));
    PARQUET_THROW_NOT_OK(bytes.Resize(std::max(needed, likely) + kShortText));
  }

  // Puts the end of each value after `bounds[0]`.
  static void Copy(std::span<const parquet::ByteArray> values, int32_t* bounds,
                   arrow::BufferBuilder& bytes) {
    // In a plain page the values lie one after another, so a move may run into those that follow.
    // A damaged footer may hide another encoding, which is why that is checked.
    uint8_t* const out = bytes.mutable_data();
    int64_t end = bytes.length();
    size_t roomy = values.size() - std::min<size_t>(values.size(), kShortText / sizeof(uint32_t));
    for (size_t i = 1; i < values.size(); ++i) {
      if (values[i].ptr != values[i - 1].ptr + values[i - 1].len + sizeof(uint32_t)) roomy = 0;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const parquet::ByteArray value = values[i];
      if (i < roomy && value.len <= kShortText) {
        std::memcpy(out + end, value.ptr, kShortText);
      } else {
        std::copy_n(value.ptr, value.len, out + end);
      }
      end += value.len;
      bounds[i + 1] = static_cast<int32_t>(end);
    }
    bytes.UnsafeAdvance(end - bytes.length());
  }

  std::array<parquet::ByteArray, kStepRows> values_;
};

// Text that stays encoded. Its batches share one dictionary.
class DictionaryColumn final : public TypedColumn<parquet::ByteArrayType> {
 public:
  using TypedColumn::TypedColumn;

  DataPtr Read(int64_t rows) override {
    const BufferPtr indexes = Allocate<int32_t>(rows);
    Steps steps(rows);
    while (!steps.done()) {
      int32_t* const out = indexes->mutable_data_as<int32_t>() + steps.next();
      int64_t present = 0;
      const parquet::ByteArray* entries = nullptr;
      int32_t size = 0;
      const int64_t count = reader().ReadBatchWithDictionary(
          steps.wanted(), steps.levels(), nullptr, out, &present, &entries, &size);
      if (!steps.Advance(count, present)) continue;
      if (!dictionary_) dictionary_ = columnar::TextArray({entries, entries + size})->data();
      // The library passes on a damaged file's indexes without looking at them.
      uint32_t highest = 0;
      for (int64_t i = 0; i < present; ++i) highest = std::max<uint32_t>(highest, out[i]);
      Require(present == 0 || highest < dictionary_->length);
      steps.Spread(out, count, present);
    }
    DataPtr data = steps.Finish(type(), indexes);
    data->dictionary = dictionary_;
    return data;
  }

 private:
  DataPtr dictionary_;
};

std::unique_ptr<FlatColumn> OpenText(parquet::RowGroupReader& group, int leaf, const TypePtr& type,
                                     bool keep_dictionary) {
  if (keep_dictionary) {
    auto reader = group.ColumnWithExposeEncoding(leaf, parquet::ExposedEncoding::DICTIONARY);
    if (reader->GetExposedEncoding() != parquet::ExposedEncoding::DICTIONARY) return nullptr;
    return std::make_unique<DictionaryColumn>(std::move(reader),
                                              arrow::dictionary(arrow::int32(), type));
  }
  // Only plain text is sure to fit the offsets of one array.
  const auto chunk = group.metadata()->ColumnChunk(leaf);
  const auto is_plain_or_levels = [](parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::PLAIN || encoding == parquet::Encoding::RLE ||
           encoding == parquet::Encoding::BIT_PACKED;
  };
  if (chunk->total_uncompressed_size() > kMaxTextBytes ||
      !std::ranges::all_of(chunk->encodings(), is_plain_or_levels)) {
    return nullptr;
  }
  return std::make_unique<TextColumn>(group.Column(leaf), type);
}

template <typename Physical>
std::unique_ptr<FlatColumn> OpenNumbers(parquet::RowGroupReader& group, int leaf,
                                        const TypePtr& type) {
  if constexpr (std::is_integral_v<typename Physical::c_type>) {
    if (type->id() == arrow::Type::DECIMAL128) {
      return std::make_unique<NumberColumn<Physical, Int128>>(group.Column(leaf), type);
    }
  }
  constexpr std::array kAsStored = {arrow::Type::INT32,  arrow::Type::INT64,    arrow::Type::FLOAT,
                                    arrow::Type::DOUBLE, arrow::Type::DATE32,   arrow::Type::TIME32,
                                    arrow::Type::TIME64, arrow::Type::TIMESTAMP};
  if (!std::ranges::contains(kAsStored, type->id()) ||
      type->byte_width() != sizeof(typename Physical::c_type)) {
    return nullptr;
  }
  return std::make_unique<NumberColumn<Physical>>(group.Column(leaf), type);
}

}  // namespace

std::unique_ptr<FlatColumn> FlatColumn::Open(parquet::RowGroupReader& group, int leaf,
                                             const TypePtr& type, bool keep_dictionary) {
  const parquet::ColumnDescriptor& column = *group.metadata()->schema()->Column(leaf);
  if (column.max_repetition_level() > 0 || column.max_definition_level() > 1) return nullptr;
  switch (column.physical_type()) {
    case parquet::Type::INT32:
      return OpenNumbers<parquet::Int32Type>(group, leaf, type);
    case parquet::Type::INT64:
      return OpenNumbers<parquet::Int64Type>(group, leaf, type);
    case parquet::Type::FLOAT:
      return OpenNumbers<parquet::FloatType>(group, leaf, type);
    case parquet::Type::DOUBLE:
      return OpenNumbers<parquet::DoubleType>(group, leaf, type);
    case parquet::Type::BYTE_ARRAY:
      if (type->id() != arrow::Type::STRING) return nullptr;
      return OpenText(group, leaf, type, keep_dictionary);
    default:
      return nullptr;
  }
}

}  // namespace lakepact::datafile
