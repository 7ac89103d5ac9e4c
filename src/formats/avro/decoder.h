#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace lakepact::avro {

/// Throws Error with kCorrupt. `ContainerReader` adds the file's name.
[[noreturn]] void ThrowCorrupt(std::string_view reason);

/// Reads Avro's binary encoding from bytes that must outlive it and the views it returns.
/// Every method throws Error with kCorrupt rather than read past the end.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  int64_t Long() {
    uint64_t bits = Byte();
    if (bits >= 0x80) {
      bits &= 0x7f;
      for (int shift = 7;; shift += 7) {
        const uint64_t byte = Byte();
        if (shift == 63 && byte > 1) [[unlikely]] {
          ThrowCorrupt("an integer has more than 64 bits");
        }
        bits |= (byte & 0x7f) << shift;
        if (byte < 0x80) break;
      }
    }
    return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
  }

  int32_t Int() {
    const int64_t value = Long();
    if (value != static_cast<int32_t>(value)) [[unlikely]] {
      ThrowCorrupt("an int has more than 32 bits");
    }
    return static_cast<int32_t>(value);
  }

  /// Passes over `count` ints or longs without decoding them.
  void SkipLongs(uint64_t count) {
    while (count > 0) count -= Byte() < 0x80 ? 1 : 0;
  }

  bool Bool() {
    const uint8_t byte = Byte();
    if (byte > 1) ThrowCorrupt("a boolean is neither 0 nor 1");
    return byte == 1;
  }
  float Float() { return Raw<float>(); }
  double Double() { return Raw<double>(); }

  /// Also a string, whose UTF-8 is not checked.
  std::string_view Bytes() { return Fixed(static_cast<size_t>(Long())); }

  std::string_view Fixed(size_t size) {
    if (size > remaining()) [[unlikely]] {
      ThrowCorrupt("a value runs past the end of the data");
    }
    next_ += size;
    return {next_ - size, size};
  }

  /// The number of items in an array's or a map's next block; 0 ends the value. It is never more
  /// than `remaining()`, so a loop over it is bounded.
  size_t BlockCount() {
    const int64_t count = Long();
    auto items = static_cast<uint64_t>(count);
    if (count < 0) {
      items = 0 - items;
      Long();  // The block's size in bytes.
    }
    if (items > remaining()) [[unlikely]] {
      ThrowCorrupt("an array has more items than there are bytes");
    }
    return items;
  }

  size_t remaining() const { return static_cast<size_t>(end_ - next_); }

 private:
  uint8_t Byte() {
    if (next_ == end_) [[unlikely]] {
      ThrowCorrupt("the data ends inside a value");
    }
    return static_cast<uint8_t>(*next_++);
  }

  template <typename T>
  T Raw() {
    T value;
    const std::string_view bytes = Fixed(sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  const char* next_;
  const char* end_;
};

}  // namespace lakepact::avro
