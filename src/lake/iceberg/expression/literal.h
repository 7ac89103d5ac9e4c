#pragma once

#include "lakepact/datum.h"
#include "lakepact/iceberg/expression.h"

namespace lakepact::iceberg {

/// Where a literal falls among the values of a type.
struct PlacedLiteral {
  enum class Place { kAt, kJustAbove, kBelowAll };

  /// kAt: the literal. kJustAbove: the greatest value below it. kBelowAll: null.
  Datum value;
  Place place = Place::kAt;
};

/// Throws Error with kInvalidArgument if the literal does not suit the field's type.
PlacedLiteral PlaceLiteral(const Literal& literal, const Field& field);

}  // namespace lakepact::iceberg
