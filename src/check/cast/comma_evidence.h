#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"

namespace lakepact::cast {

/// What one column of text says about the decimal mark of its input. It holds none of the values.
class CommaEvidence {
 public:
  void Add(const arrow::Array& text);

  /// It holds more numbers such as `12,5` than values that are no numbers.
  bool has_decimal_commas() const { return commas_ > words_; }
  /// It holds a number such as `1.250`.
  bool has_doubtful_point() const { return has_doubtful_point_; }
  /// It holds a number such as `2.5`, whose point can only be a decimal one.
  bool has_fraction() const { return has_fraction_; }

 private:
  int64_t commas_ = 0;
  int64_t words_ = 0;
  bool has_doubtful_point_ = false;
  bool has_fraction_ = false;
};

/// Reads these columns of a text source, and gives the evidence of each. It stops after the batch
/// that reaches `enough_rows`.
std::vector<CommaEvidence> GatherCommaEvidence(source::Source& source,
                                               const std::vector<std::string>& columns,
                                               int64_t enough_rows = INT64_MAX);

/// Whether every value of a plain text array is blank or an IPv4 address. Under a decimal comma,
/// `192.168.100.200` is also a number with its thousands grouped.
bool HoldsOnlyAddresses(const arrow::Array& text);

}  // namespace lakepact::cast
