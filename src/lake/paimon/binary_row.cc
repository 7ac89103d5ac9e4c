#include "lake/paimon/binary_row.h"

#include <fmt/format.h>
#include <bit>
#include <cstring>
#include <utility>

#include "lake/paimon/row_writer.h"
#include "lakepact/diagnostic.h"

namespace lakepact::paimon {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kSlotSize = 8;
constexpr size_t kCountSize = 4;
constexpr int64_t kNanosPerMilli = 1'000'000;

size_t HeaderSize(size_t fields) { return (fields + 71) / 64 * 8; }
bool IsWideDecimal(const DataType& type) {
  return type.root == TypeRoot::kDecimal && type.precision > 18;
}
bool IsWideTimestamp(const DataType& type) { return IsTimestamp(type) && type.precision > 3; }
int64_t TicksPerMilli(const DataType& type) { return type.precision > 6 ? kNanosPerMilli : 1000; }

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

// The shortest big-endian two's complement.
std::string DecimalBytes(Int128 value) {
  std::string bytes;
  while (true) {
    const auto low = static_cast<int8_t>(value);
    bytes.insert(bytes.begin(), static_cast<char>(low));
    if (value == low) return bytes;
    value >>= 8;
  }
}

[[noreturn]] void RejectRow() {
  throw Error(codes::kCorrupt, "a manifest holds a partition, key or bound that is damaged");
}

std::string_view Slice(std::string_view bytes, size_t offset, size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) RejectRow();
  return bytes.substr(offset, size);
}

template <typename T>
T Load(std::string_view bytes, size_t offset = 0) {
  T value{};
  Slice(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

std::string_view ReadVariable(std::string_view row, std::string_view slot) {
  return Slice(row, Load<uint32_t>(slot, 4), Load<uint32_t>(slot));
}

std::string ReadString(std::string_view row, std::string_view slot) {
  const auto mark = Load<uint8_t>(slot, 7);
  return std::string(mark >= 0x80 ? Slice(slot, 0, mark & 0x7f) : ReadVariable(row, slot));
}

Int128 ReadDecimal(std::string_view row, std::string_view slot, const DataType& type) {
  if (!IsWideDecimal(type)) return Load<int64_t>(slot);
  const std::string_view bytes = ReadVariable(row, slot);
  if (bytes.size() > sizeof(Int128)) RejectRow();
  UInt128 value = Load<int8_t>(bytes) < 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<Int128>(value);
}

Datum ReadTimestamp(std::string_view row, std::string_view slot, const DataType& type) {
  const bool wide = IsWideTimestamp(type);
  const Int128 millis = wide ? Load<int64_t>(row, Load<uint32_t>(slot, 4)) : Load<int64_t>(slot);
  const int64_t nanos = wide ? Load<uint32_t>(slot) : 0;
  const int64_t per_milli = TicksPerMilli(type);
  const Int128 ticks = millis * per_milli + nanos / (kNanosPerMilli / per_milli);
  if (ticks != static_cast<int64_t>(ticks)) return {};
  return static_cast<int64_t>(ticks);
}

Datum ReadValue(std::string_view row, std::string_view slot, const DataType& type) {
  if (IsText(type) || IsBytes(type)) return ReadString(row, slot);
  if (IsTimestamp(type)) return ReadTimestamp(row, slot, type);
  switch (type.root) {
    case TypeRoot::kBoolean:
      return slot[0] != 0;
    case TypeRoot::kTinyInt:
      return int32_t{Load<int8_t>(slot)};
    case TypeRoot::kSmallInt:
      return int32_t{Load<int16_t>(slot)};
    case TypeRoot::kInt:
    case TypeRoot::kDate:
      return Load<int32_t>(slot);
    case TypeRoot::kBigInt:
      return Load<int64_t>(slot);
    case TypeRoot::kFloat:
      return Load<float>(slot);
    case TypeRoot::kDouble:
      return Load<double>(slot);
    case TypeRoot::kDecimal:
      return ReadDecimal(row, slot, type);
    case TypeRoot::kTime:
      return int64_t{Load<int32_t>(slot)} * 1000;
    default:
      return {};
  }
}

}  // namespace

RowWriter::RowWriter(size_t fields)
    : header_size_(HeaderSize(fields)),
      fixed_size_(header_size_ + fields * kSlotSize),
      row_(fixed_size_, '\0') {}

void RowWriter::Reset() {
  row_.assign(fixed_size_, '\0');
  field_ = 0;
}

void RowWriter::Add(const Datum& value, const DataType& type) {
  if (IsNull(value)) {
    AddNull(type);
  } else {
    AddValue(value, type);
  }
  ++field_;
}

void RowWriter::AddBytes(std::string_view bytes) {
  AddString(bytes);
  ++field_;
}

template <typename T>
void RowWriter::SetSlot(T value) {
  std::memcpy(&row_[header_size_ + field_ * kSlotSize], &value, sizeof(value));
}

void RowWriter::AddVariable(std::string_view bytes, size_t room, uint64_t low) {
  SetSlot(uint64_t{row_.size()} << 32 | low);
  row_.append(bytes).append(room - bytes.size(), '\0');
}

void RowWriter::AddNull(const DataType& type) {
  row_[1 + field_ / 8] |= static_cast<char>(1 << field_ % 8);
  if (IsWideDecimal(type)) AddVariable({}, sizeof(Int128), 0);
  if (IsWideTimestamp(type)) AddVariable({}, sizeof(int64_t), 0);
}

void RowWriter::AddString(std::string_view bytes) {
  if (bytes.size() >= kSlotSize) {
    AddVariable(bytes, (bytes.size() + 7) / 8 * 8, bytes.size());
    return;
  }
  uint64_t slot = uint64_t{0x80 | bytes.size()} << 56;
  std::memcpy(&slot, bytes.data(), bytes.size());
  SetSlot(slot);
}

void RowWriter::AddDecimal(Int128 value, const DataType& type) {
  if (!IsWideDecimal(type)) return SetSlot(static_cast<int64_t>(value));
  const std::string bytes = DecimalBytes(value);
  AddVariable(bytes, sizeof(Int128), bytes.size());
}

void RowWriter::AddTimestamp(int64_t ticks, const DataType& type) {
  const int64_t per_milli = TicksPerMilli(type);
  const int64_t millis = ticks / per_milli - (ticks % per_milli < 0 ? 1 : 0);
  if (!IsWideTimestamp(type)) return SetSlot(millis);
  const int64_t rest = (ticks % per_milli + per_milli) % per_milli;
  AddVariable(BytesOf(millis), sizeof(millis), rest * (kNanosPerMilli / per_milli));
}

void RowWriter::AddValue(const Datum& value, const DataType& type) {
  if (IsText(type) || IsBytes(type)) return AddString(std::get<std::string>(value));
  if (IsTimestamp(type)) return AddTimestamp(std::get<int64_t>(value), type);
  switch (type.root) {
    case TypeRoot::kBoolean:
      return SetSlot(std::get<bool>(value));
    case TypeRoot::kTinyInt:
      return SetSlot(static_cast<int8_t>(std::get<int32_t>(value)));
    case TypeRoot::kSmallInt:
      return SetSlot(static_cast<int16_t>(std::get<int32_t>(value)));
    case TypeRoot::kInt:
    case TypeRoot::kDate:
      return SetSlot(std::get<int32_t>(value));
    case TypeRoot::kBigInt:
      return SetSlot(std::get<int64_t>(value));
    case TypeRoot::kFloat:
      return SetSlot(std::get<float>(value));
    case TypeRoot::kDouble:
      return SetSlot(std::get<double>(value));
    case TypeRoot::kDecimal:
      return AddDecimal(std::get<Int128>(value), type);
    case TypeRoot::kTime:
      return SetSlot(static_cast<int32_t>(std::get<int64_t>(value) / 1000));
    default:
      throw Error(codes::kInternal, fmt::format("a binary row cannot hold {}", ToString(type)));
  }
}

std::string SerializeRow(std::span<const Datum> values, std::span<const DataType> types) {
  RowWriter writer(types.size());
  for (size_t i = 0; i < types.size(); ++i) writer.Add(values[i], types[i]);
  const uint32_t count = std::byteswap(static_cast<uint32_t>(types.size()));
  return std::string(BytesOf(count)) + writer.row();
}

std::string EmptyRow() {
  std::string row(kCountSize + HeaderSize(0), '\0');
  return row;
}

std::vector<Datum> DeserializeRow(std::string_view bytes, std::span<const DataType> types) {
  if (std::byteswap(Load<uint32_t>(bytes)) != types.size()) RejectRow();
  const std::string_view row = bytes.substr(kCountSize);
  std::vector<Datum> values(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string_view slot = Slice(row, HeaderSize(types.size()) + i * kSlotSize, kSlotSize);
    const bool null = (Load<uint8_t>(row, 1 + i / 8) >> i % 8 & 1) != 0;
    if (!null) values[i] = ReadValue(row, slot, types[i]);
  }
  return values;
}

}  // namespace lakepact::paimon
