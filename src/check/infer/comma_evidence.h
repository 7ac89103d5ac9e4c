#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>

namespace lakepact::infer {

/// What one column of text says about the decimal mark of its input. It holds none of the values.
class CommaEvidence {
 public:
  void Add(const arrow::Array& text);

  /// It holds more numbers such as `12,5` than values that are no numbers.
  bool has_decimal_commas() const { return commas_ > words_; }
  /// It holds a number such as `1.250`.
  bool has_doubtful_point() const { return has_doubtful_point_; }

 private:
  int64_t commas_ = 0;
  int64_t words_ = 0;
  bool has_doubtful_point_ = false;
};

}  // namespace lakepact::infer
