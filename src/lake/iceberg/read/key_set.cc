#include "lake/iceberg/read/key_set.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "support/columnar/select.h"

namespace lakepact::iceberg {
namespace {

using columnar::ArrayPtr;

// Rows as bytes that are equal exactly for equal keys, and never empty.
class KeyEncoder {
 public:
  explicit KeyEncoder(std::span<const ArrayPtr> columns) : rows_(columns.front()->length()) {
    for (const ArrayPtr& column : columns) {
      // A column of the type `unknown` has no buffers, and tells no keys apart.
      if (column->type_id() == arrow::Type::NA) continue;
      arrays_.push_back(columnar::Plain(column));
      values_.emplace_back(*arrays_.back());
    }
  }

  int32_t rows() const { return static_cast<int32_t>(rows_); }

  void Append(int32_t row, std::string& out) const {
    if (arrays_.empty()) out.push_back('0');
    for (size_t i = 0; i < arrays_.size(); ++i) {
      if (arrays_[i]->IsNull(row)) {
        out.push_back('0');
      } else if (IsNan(*arrays_[i], row)) {
        out.push_back('N');
      } else {
        const std::string_view value = values_[i][row];
        out.push_back('V');
        if (i + 1 < arrays_.size()) {
          const auto size = static_cast<uint32_t>(value.size());
          out.append(reinterpret_cast<const char*>(&size), sizeof size);
        }
        out.append(value);
      }
    }
  }

 private:
  static bool IsNan(const arrow::Array& array, int32_t row) {
    const arrow::ArrayData& data = *array.data();
    if (array.type_id() == arrow::Type::FLOAT) return std::isnan(data.GetValues<float>(1)[row]);
    return array.type_id() == arrow::Type::DOUBLE && std::isnan(data.GetValues<double>(1)[row]);
  }

  int64_t rows_;
  std::vector<ArrayPtr> arrays_;
  std::vector<columnar::ValueBytes> values_;
};

size_t Hash(std::string_view key) { return std::hash<std::string_view>()(key); }

}  // namespace

void KeySet::Add(std::span<const ArrayPtr> columns) {
  const KeyEncoder encoder(columns);
  std::string& bytes = bytes_.emplace_back();
  std::vector<size_t> ends;
  for (int32_t row = 0; row < encoder.rows(); ++row) {
    encoder.Append(row, bytes);
    ends.push_back(bytes.size());
  }
  bytes.shrink_to_fit();
  Reserve(ends.size());
  size_t begin = 0;
  for (const size_t end : ends) {
    const std::string_view key(bytes.data() + begin, end - begin);
    Insert({.hash = Hash(key), .key = key});
    begin = end;
  }
}

void KeySet::Add(std::shared_ptr<const KeySet> other) {
  Reserve(other->size_);
  for (const Slot& entry : other->slots_) Insert(entry);
  others_.push_back(std::move(other));
}

columnar::Rows KeySet::Find(std::span<const ArrayPtr> columns) const {
  const KeyEncoder encoder(columns);
  columnar::Rows rows;
  std::string key;
  for (int32_t row = 0; row < encoder.rows(); ++row) {
    key.clear();
    encoder.Append(row, key);
    if (!slots_[Place({.hash = Hash(key), .key = key})].key.empty()) rows.push_back(row);
  }
  return rows;
}

int64_t KeySet::memory_bytes() const {
  size_t total = slots_.size() * sizeof(Slot);
  for (const std::string& bytes : bytes_) total += bytes.size();
  return static_cast<int64_t>(total);
}

void KeySet::Reserve(size_t more) {
  const size_t needed = 2 * (size_ + more);
  if (needed <= slots_.size()) return;
  const auto old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(needed)));
  size_ = 0;
  for (const Slot& entry : old) Insert(entry);
}

void KeySet::Insert(const Slot& entry) {
  if (entry.key.empty()) return;
  Slot& slot = slots_[Place(entry)];
  size_ += slot.key.empty() ? 1 : 0;
  slot = entry;
}

size_t KeySet::Place(const Slot& entry) const {
  const size_t mask = slots_.size() - 1;
  for (size_t i = entry.hash & mask;; i = (i + 1) & mask) {
    const Slot& slot = slots_[i];
    if (slot.key.empty() || (slot.hash == entry.hash && slot.key == entry.key)) return i;
  }
}

}  // namespace lakepact::iceberg
