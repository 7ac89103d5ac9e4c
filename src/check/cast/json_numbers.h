#pragma once

// JSON's own numbers always have a decimal point, while a number in a string is spelt as the input
// spells numbers. A reader gives both as text, so telling them apart takes the whole record.

#include <string>

#include "check/cast/json_text.h"
#include "check/cast/typed_source.h"

namespace lakepact::cast {

/// The numbers of JSON's own in one batch.
class JsonNumbers {
 public:
  /// `records` is the batch's `source::kWholeRecord`, which is null unless its input is JSON.
  explicit JsonNumbers(const columnar::ArrayPtr& records);

  /// The rows in which the column `name` is a number with a point, or is nested and may hold one.
  /// `values` are that column's.
  columnar::Rows WithPoints(const columnar::ArrayPtr& values, const std::string& name) const;

  /// `values` with a decimal comma in each of those numbers that is not nested.
  columnar::ArrayPtr WithCommas(const columnar::ArrayPtr& values, const std::string& name) const;

 private:
  Unpacked records_;
};

/// Whether `source` is all JSON, and none of its strings has a number such as `1.250`. It reads the
/// rows to find out.
bool HasOnlyPointsOfJson(source::Source& source);

}  // namespace lakepact::cast
