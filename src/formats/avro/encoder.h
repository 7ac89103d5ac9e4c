#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lakepact::avro {

static_assert(std::endian::native == std::endian::little);

/// Writes Avro's binary encoding. It knows no schema: the caller writes values in schema order.
class Encoder {
 public:
  /// Also an int, an enum, or the index of a union's branch.
  void Long(int64_t value) {
    uint64_t bits = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes_.push_back(static_cast<char>(bits | 0x80));
    bytes_.push_back(static_cast<char>(bits));
  }
  void Bool(bool value) { bytes_.push_back(value ? '\1' : '\0'); }
  void Float(float value) { Raw(value); }
  void Double(double value) { Raw(value); }
  /// Also a string.
  void Bytes(std::string_view value) {
    Long(static_cast<int64_t>(value.size()));
    Fixed(value);
  }
  void Fixed(std::string_view value) { bytes_.append(value); }

  /// The branch of a `[null, T]` union. If `present`, the value must follow.
  bool Present(bool present) {
    bytes_.push_back(present ? '\2' : '\0');
    return present;
  }
  void OptionalLong(std::optional<int64_t> value) {
    if (Present(value.has_value())) Long(*value);
  }
  void OptionalBytes(const std::optional<std::string>& value) {
    if (Present(value.has_value())) Bytes(*value);
  }

  /// An array or a map as one block; `write(item)` encodes each item.
  template <typename Range, typename Write>
  void Array(const Range& items, Write write) {
    if (!items.empty()) Long(static_cast<int64_t>(items.size()));
    for (const auto& item : items) write(item);
    Long(0);
  }

  const std::string& bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }
  std::string Take() { return std::exchange(bytes_, {}); }

 private:
  template <typename T>
  void Raw(T value) {
    bytes_.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
  }

  std::string bytes_;
};

}  // namespace lakepact::avro
