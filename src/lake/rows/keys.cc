#include "lake/rows/keys.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "lakepact/datum.h"
#include "lakepact/diagnostic.h"

namespace lakepact::lsm {
namespace {

constexpr int kMaxShortDecimalDigits = 18;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

int64_t OrderedBits(double value) {
  if (std::isnan(value)) return std::numeric_limits<int64_t>::max();
  const auto magnitude = std::bit_cast<int64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

template <typename T>
T ValueAt(const arrow::ArrayData& column, int64_t row) {
  T value;  // Copied, since a decimal's buffer need not be aligned for 128 bits.
  std::memcpy(&value, column.buffers[1]->data() + (column.offset + row) * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void Widen(const arrow::ArrayData& column, std::vector<int64_t>& out) {
  for (int64_t row = 0; row < column.length; ++row) {
    if constexpr (std::is_floating_point_v<T>) {
      out[row] = OrderedBits(ValueAt<T>(column, row));
    } else {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): a TINYINT is a number.
      out[row] = static_cast<int64_t>(ValueAt<T>(column, row));
    }
  }
}

std::vector<int64_t> ToIntegers(const arrow::ArrayData& column) {
  std::vector<int64_t> out(column.length);
  switch (column.type->id()) {
    case arrow::Type::BOOL:
      for (int64_t row = 0; row < column.length; ++row) {
        out[row] = arrow::bit_util::GetBit(column.buffers[1]->data(), column.offset + row) ? 1 : 0;
      }
      break;
    case arrow::Type::INT8:
      Widen<int8_t>(column, out);
      break;
    case arrow::Type::INT16:
      Widen<int16_t>(column, out);
      break;
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
      Widen<int32_t>(column, out);
      break;
    case arrow::Type::FLOAT:
      Widen<float>(column, out);
      break;
    case arrow::Type::DOUBLE:
      Widen<double>(column, out);
      break;
    case arrow::Type::DECIMAL128:
      Widen<Int128>(column, out);
      break;
    default:
      throw Error(codes::kUnsupported, "values of " + column.type->ToString() + " have no order");
  }
  return out;
}

// Values that order as their bytes do.
struct Encoded {
  std::vector<int32_t> offsets{0};
  std::string data;

  void AddUnsigned(uint64_t value) {
    if constexpr (std::endian::native == std::endian::little) value = std::byteswap(value);
    data.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void AddSigned(int64_t value) { AddUnsigned(static_cast<uint64_t>(value) ^ kSignBit); }

  // No such encoding is a prefix of another, so more columns can follow it.
  void AddDelimited(std::string_view bytes) {
    for (size_t zero = 0; (zero = bytes.find('\0')) != std::string_view::npos;) {
      data.append(bytes.substr(0, zero + 1)).push_back('\1');
      bytes.remove_prefix(zero + 1);
    }
    data.append(bytes).append(2, '\0');
  }

  void EndValue() {
    if (std::cmp_greater(data.size(), std::numeric_limits<int32_t>::max())) {
      throw Error(codes::kUnsupported, "the keys of one batch take more than 2 GiB");
    }
    offsets.push_back(static_cast<int32_t>(data.size()));
  }
};

bool IsLongDecimal(const arrow::DataType& type) {
  return type.id() == arrow::Type::DECIMAL128 &&
         static_cast<const arrow::DecimalType&>(type).precision() > kMaxShortDecimalDigits;
}

std::shared_ptr<Encoded> EncodeLongDecimals(const arrow::ArrayData& column) {
  auto encoded = std::make_shared<Encoded>();
  for (int64_t row = 0; row < column.length; ++row) {
    const auto value = ValueAt<Int128>(column, row);
    encoded->AddSigned(static_cast<int64_t>(value >> 64));
    encoded->AddUnsigned(static_cast<uint64_t>(value));
    encoded->EndValue();
  }
  return encoded;
}

// The first row from `from` on that is not `below`, where those that are come first.
template <typename Below>
int64_t Gallop(int64_t from, int64_t size, Below below) {
  int64_t end = from;
  for (int64_t step = 1; end < size && below(end); step *= 2) {
    from = end + 1;
    end += step;
  }
  for (end = std::min(end, size); from < end;) {
    const int64_t middle = from + (end - from) / 2;
    const bool is_below = below(middle);
    from = is_below ? middle + 1 : from;
    end = is_below ? end : middle;
  }
  return from;
}

}  // namespace

Keys::Keys(const arrow::RecordBatch& batch, std::span<const int> columns) {
  std::vector<Keys> parts;
  for (const int index : columns) {
    const auto column = datafile::Decode(batch.column(index));
    if (column->null_count() > 0) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("the key column {} holds null", batch.column_name(index)));
    }
    parts.push_back(Keys(column));
  }
  if (parts.size() == 1) {
    *this = std::move(parts[0]);
  } else {
    size_ = batch.num_rows();
    Join(parts);
  }
}

Keys::Keys(const std::shared_ptr<arrow::Array>& column) : size_(column->length()), owner_(column) {
  const arrow::ArrayData& values = *column->data();
  const arrow::Type::type type = column->type_id();
  if (type == arrow::Type::STRING || type == arrow::Type::BINARY) {
    offsets_ = values.GetValues<int32_t>(1);
    data_ = values.GetValues<char>(2, 0);
  } else if (type == arrow::Type::INT64 || type == arrow::Type::TIMESTAMP ||
             type == arrow::Type::TIME64) {
    integers_ = values.GetValues<int64_t>(1);
  } else if (IsLongDecimal(*values.type)) {
    const auto encoded = EncodeLongDecimals(values);
    offsets_ = encoded->offsets.data();
    data_ = encoded->data.data();
    owner_ = encoded;
  } else {
    const auto integers = std::make_shared<std::vector<int64_t>>(ToIntegers(values));
    integers_ = integers->data();
    owner_ = integers;
  }
}

void Keys::Join(std::span<const Keys> parts) {
  const auto encoded = std::make_shared<Encoded>();
  encoded->offsets.reserve(size_ + 1);
  encoded->data.reserve(size_ * parts.size() * sizeof(int64_t));
  for (int64_t row = 0; row < size_; ++row) {
    for (const Keys& part : parts) {
      if (part.integers_ != nullptr) {
        encoded->AddSigned(part.integers_[row]);
      } else {
        encoded->AddDelimited(part.bytes(row));
      }
    }
    encoded->EndValue();
  }
  offsets_ = encoded->offsets.data();
  data_ = encoded->data.data();
  owner_ = encoded;
}

int64_t Keys::Seek(int64_t from, const Keys& other, int64_t other_row) const {
  if (from >= size_) return size_;
  if (integers_ != nullptr) {
    const int64_t key = other.integers_[other_row];
    return Gallop(from, size_, [&](int64_t row) { return integers_[row] < key; });
  }
  const std::string_view key = other.bytes(other_row);
  return Gallop(from, size_, [&](int64_t row) { return bytes(row) < key; });
}

Versions::Versions(const arrow::RecordBatch& batch, const RowOrder& order) {
  const auto add = [&](int index, bool descending) {
    const auto column = datafile::Decode(batch.column(index));
    parts_.push_back({.values = Keys(column),
                      .with_nulls = column->null_count() > 0 ? column : nullptr,
                      .descending = descending});
  };
  for (const int index : order.version_columns) add(index, order.descending);
  for (const int index : order.counter_columns) add(index, false);
}

std::strong_ordering Versions::Compare(int64_t row, const Versions& other,
                                       int64_t other_row) const {
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& ours = parts_[i];
    const Part& theirs = other.parts_[i];
    const bool we_have = !ours.with_nulls || ours.with_nulls->IsValid(row);
    const bool they_have = !theirs.with_nulls || theirs.with_nulls->IsValid(other_row);
    if (we_have != they_have) return we_have <=> they_have;
    if (!we_have) continue;
    const std::strong_ordering order = ours.values.Compare(row, theirs.values, other_row);
    if (std::is_neq(order)) return ours.descending ? 0 <=> order : order;
  }
  return std::strong_ordering::equal;
}

}  // namespace lakepact::lsm
