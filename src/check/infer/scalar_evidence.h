#pragma once

#include <climits>
#include <optional>
#include <string_view>

#include "contract/model.h"
#include "support/columnar/arrays.h"

namespace lakepact::infer {

/// The narrowest type that holds every value seen. It only ever widens, to a type whose cast
/// takes all that the narrower one took.
class ScalarEvidence {
 public:
  /// Where a text stands. A JSON string may be a date or a time, but no number or boolean.
  enum class Place { kCell, kJsonString, kJsonLiteral };

  /// A value that is not blank.
  void AddText(std::string_view text, Place place);
  /// Values that come with a type.
  void AddType(const arrow::DataType& type);
  /// Falls back to text, or else to bytes, unless the pipeline's cast takes all of `values`.
  void Confirm(const columnar::ArrayPtr& values, contract::Rounding rounding);

  bool empty() const { return kind_ == Kind::kNone; }
  bool is_text() const { return kind_ == Kind::kText; }
  contract::Type type() const;
  /// The fewest and the most digits before the point, among numbers that came as text.
  int least_whole_digits() const { return least_whole_digits_; }
  int whole_digits() const { return whole_digits_; }

 private:
  enum class Kind { kNone, kBoolean, kNumber, kDate, kLocal, kZoned, kTime, kText, kBinary };

  void Widen(Kind kind);
  Kind Classify(std::string_view text, bool quoted);
  bool AddNumber(std::string_view text);
  contract::Type Candidate() const;
  contract::Type NumberType() const;

  Kind kind_ = Kind::kNone;
  /// The type of typed numbers, while they all have the same.
  std::optional<contract::Type> own_;
  /// The column has other values than "no", "NaN" and "Inf", which may also be a country code and
  /// people's names.
  bool convincing_ = false;

  int least_whole_digits_ = INT_MAX;
  int whole_digits_ = 0;
  /// The digits after the point, among the numbers that have one.
  int least_scale_ = INT_MAX;
  int most_scale_ = 0;
  bool beyond_int64_ = false;
  bool beyond_double_ = false;
  /// An exponent, NaN, an infinity or a typed float.
  bool floating_ = false;
  /// A cell such as `10E234` was seen, which is a code unless others have a point or a signed
  /// exponent.
  bool may_be_code_ = false;
  bool has_float_syntax_ = false;
};

}  // namespace lakepact::infer
