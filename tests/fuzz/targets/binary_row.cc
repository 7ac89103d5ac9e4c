// A Paimon row. A byte for each field picks its type, up to a zero byte; the row follows.

#include "lake/paimon/binary_row.h"

#include <array>

#include "fuzz/target.h"

namespace lakepact::fuzz {
namespace {

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(18, 2)",
     "DECIMAL(38, 9)", "STRING", "BYTES", "DATE", "TIME(3)", "TIMESTAMP(3)", "TIMESTAMP(6)",
     "TIMESTAMP(9)", "TIMESTAMP(6) WITH LOCAL TIME ZONE"});

std::vector<DataType> TypesOf(std::string_view picks) {
  std::vector<DataType> types;
  for (const char pick : picks) {
    const size_t index = static_cast<uint8_t>(pick - 1) % kTypeNames.size();
    types.push_back(ParseDataType(kTypeNames[index]).value());
  }
  return types;
}

}  // namespace

void Try(std::string_view input) {
  const size_t end = input.find('\0');
  if (end == std::string_view::npos) return;
  const std::vector<DataType> types = TypesOf(input.substr(0, end));
  const std::string row =
      paimon::SerializeRow(paimon::DeserializeRow(input.substr(end + 1), types), types);
  std::string again;
  Succeeds([&] { again = paimon::SerializeRow(paimon::DeserializeRow(row, types), types); });
  Expect(again == row, "a row that was written reads back as it was");
}

std::vector<std::string> Seeds() {
  const std::string picks = "\x01\x04\x05\x07\x09\x0a\x0a\x0f";
  const std::vector<Datum> values = {true,
                                     int32_t{-7},
                                     Datum(),
                                     2.5,
                                     Int128{1} << 100,
                                     std::string("short"),
                                     std::string("longer than seven bytes"),
                                     int64_t{1'700'000'000'123'456}};
  return {picks + '\0' + paimon::SerializeRow(values, TypesOf(picks))};
}

}  // namespace lakepact::fuzz
