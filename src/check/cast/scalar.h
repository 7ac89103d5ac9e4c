#pragma once

#include <optional>

#include "contract/model.h"
#include "contract/temporal.h"
#include "lakepact/diagnostic.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

struct ScalarResult {
  /// Null where the input was null or blank, and where the cast failed.
  columnar::ArrayPtr values;
  columnar::Rows failed;
};

/// Converts values to a primitive field's stored type. A value converts exactly or fails: nothing
/// is rounded or cut, except to the nearest float or as the field's `Rounding` says. Thread-safe.
class ScalarCaster {
 public:
  /// An unknown time zone or an unusable date format is a finding.
  ScalarCaster(const contract::Field& field, columnar::TypePtr stored_type, Diagnostics& findings);

  /// Text may come back dictionary-encoded if it came so.
  ScalarResult Cast(const columnar::ArrayPtr& raw) const;

  /// One value that the contract spells, in the field's format or in the default one; null if
  /// it is neither.
  columnar::ArrayPtr CastLiteral(std::string_view text) const;

 private:
  columnar::ArrayPtr CastDirectly(const columnar::ArrayPtr& raw) const;
  ScalarResult Parse(const columnar::ArrayPtr& text, bool use_pattern) const;
  ScalarResult ParseTemporal(const arrow::Array& text, bool use_pattern) const;
  ScalarResult RejectOutOfRange(ScalarResult result) const;

  const contract::Type& type_;
  columnar::TypePtr stored_type_;
  contract::TemporalParser temporal_;
};

}  // namespace lakepact::cast
