#include "check/dialect/exact_decimals.h"

#include <arrow/type.h>
#include <arrow/util/basic_decimal.h>
#include <fmt/format.h>

#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/arrays.h"
#include "support/columnar/select.h"

namespace lakepact::dialect {
namespace {

using Wide = arrow::BasicDecimal256;

// Takes text such as `/ truncate 6 1.50 3`, and gives the result as text.
constexpr const char* kFunction = "lakepact_decimal";
// The result on overflow. It is not a number, so its cast fails as for any other overflow.
constexpr const char* kOverflow = "overflow";

struct Scaled {
  Wide unscaled;
  int scale = 0;
};

std::optional<Scaled> Read(std::string_view text) {
  const size_t point = text.find('.');
  const int scale = point == text.npos ? 0 : static_cast<int>(text.size() - point - 1);
  return ParseDecimal(text, scale).transform([&](Int128 value) {
    const arrow::BasicDecimal128 narrow(static_cast<int64_t>(value >> 64),
                                        static_cast<uint64_t>(value));
    return Scaled{Wide(narrow), scale};
  });
}

// With more digits after the point than `scale`, the last of them truncated.
std::optional<Scaled> Divide(const Scaled& a, const Scaled& b, int scale) {
  const int shift = std::max(0, scale + 1 + b.scale - a.scale);
  if (b.unscaled == 0 || shift >= Wide::kMaxPrecision ||
      !a.unscaled.FitsInPrecision(Wide::kMaxPrecision - shift)) {
    return std::nullopt;
  }
  return Scaled{a.unscaled.IncreaseScaleBy(shift) / b.unscaled, a.scale + shift - b.scale};
}

std::string Compute(std::string_view task) {
  const std::vector<std::string_view> words = Split(task, ' ');
  if (words.size() != 5) return kOverflow;
  const int64_t wanted = ParseInt64(words[2]).value_or(-1);
  const std::optional<Scaled> a = Read(words[3]);
  const std::optional<Scaled> b = Read(words[4]);
  if (!a || !b || wanted < 0 || wanted > kMaxDigits || std::max(a->scale, b->scale) > kMaxDigits)
    return kOverflow;
  const int scale = static_cast<int>(wanted);
  const std::optional<Scaled> exact = words[0] == "/"
                                          ? Divide(*a, *b, scale)
                                          : Scaled{a->unscaled * b->unscaled, a->scale + b->scale};
  if (!exact || exact->scale < scale) return kOverflow;
  const Wide result = exact->unscaled.ReduceScaleBy(exact->scale - scale, words[1] == "round");
  if (!result.FitsInPrecision(kMaxDigits)) return kOverflow;
  const auto parts = result.little_endian_array();
  return FormatDecimal(static_cast<Int128>(static_cast<int64_t>(parts[1])) << 64 | parts[0], scale);
}

columnar::ArrayPtr ComputeAll(const columnar::ArrayPtr& tasks) {
  const columnar::ValueBytes texts(*tasks);
  std::vector<std::string> results(tasks->length());
  for (int64_t row = 0; row < tasks->length(); ++row) {
    if (tasks->IsValid(row)) results[row] = Compute(texts[row]);
  }
  return columnar::WithNulls(
      columnar::TextArray(std::vector<std::string_view>(results.begin(), results.end())),
      columnar::NullRows(*tasks));
}

}  // namespace

Value ExactDecimal(const Builder& builder, char sign, const Value& a, const Value& b,
                   const SqlType& type, bool truncates) {
  builder.engine().Define(kFunction, arrow::utf8(), ComputeAll);
  return {
      .sql = fmt::format(
          "CAST({}('{} {} {} ' || CAST({} AS VARCHAR) || ' ' || CAST({} AS VARCHAR)) AS {})",
          kFunction, sign, truncates ? "truncate" : "round", type.scale, a.sql, b.sql, type.name),
      .type = type};
}

}  // namespace lakepact::dialect
