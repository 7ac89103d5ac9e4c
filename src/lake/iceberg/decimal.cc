#include "lake/iceberg/decimal.h"

#include <fmt/format.h>

#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {

size_t ShortestWidth(Int128 value) {
  size_t width = 1;
  for (; value > 127 || value < -128; value >>= 8) ++width;
  return width;
}

size_t DecimalWidth(int precision) {
  Int128 largest = 0;
  for (int digit = 0; digit < precision && digit < 38; ++digit) largest = largest * 10 + 9;
  return ShortestWidth(largest);
}

std::string ToBigEndian(Int128 value, size_t width) {
  std::string bytes(width, '\0');
  for (size_t i = width; i > 0; --i, value >>= 8) bytes[i - 1] = static_cast<char>(value);
  return bytes;
}

Int128 FromBigEndian(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(Int128)) {
    throw Error(codes::kCorrupt, fmt::format("a decimal has {} bytes", bytes.size()));
  }
  UInt128 bits = (bytes[0] & 0x80) != 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) bits = (bits << 8) | static_cast<uint8_t>(byte);
  return static_cast<Int128>(bits);
}

}  // namespace lakepact::iceberg
