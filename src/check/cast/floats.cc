#include "check/cast/floats.h"

#include <arrow/array/array_primitive.h>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "support/base/number.h"
#include "support/columnar/select.h"

namespace lakepact::cast {
namespace {

template <typename T>
class Shortest {
 public:
  // In plain notation a large float would be spelt with all of its binary value's digits.
  explicit Shortest(T value)
      : size_(std::to_chars(text_.data(), text_.data() + text_.size(), value,
                            std::chars_format::scientific)
                  .ptr -
              text_.data()) {}

  std::string_view text() const { return {text_.data(), size_}; }

 private:
  std::array<char, 32> text_{};
  size_t size_;
};

template <typename T>
bool SpeltAlike(std::string_view text, T nearest) {
  // Every number of so few digits survives, unless it is too close to zero.
  if (std::isnormal(nearest) && std::ssize(text) <= std::numeric_limits<T>::digits10) return true;
  return Number::Parse(text) == Number::Parse(Shortest(nearest).text());
}

double Widen(float value) {
  if (!std::isfinite(value)) return value;
  const Shortest shortest(value);
  const std::string_view text = shortest.text();
  double wide = 0;
  std::from_chars(text.data(), text.data() + text.size(), wide);
  return wide;
}

}  // namespace

bool KeepsValue(std::string_view text, float nearest) { return SpeltAlike(text, nearest); }
bool KeepsValue(std::string_view text, double nearest) { return SpeltAlike(text, nearest); }

columnar::ArrayPtr WidenFloats(const arrow::Array& floats) {
  const auto* const narrow = floats.data()->GetValues<float>(1);
  std::vector<double> wide(floats.length());
  for (int64_t row = 0; row < floats.length(); ++row) {
    if (floats.IsValid(row)) wide[row] = Widen(narrow[row]);
  }
  return std::make_shared<arrow::DoubleArray>(
      floats.length(), arrow::Buffer::FromVector(std::move(wide)), columnar::Validity(floats));
}

}  // namespace lakepact::cast
