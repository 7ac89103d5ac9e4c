#pragma once

// Stored primitive values as the type that a table now gives them. Every promotion keeps order.

#include "lakepact/datum.h"
#include "support/columnar/arrays.h"

namespace lakepact::datafile {

/// Between integers; float to double; between decimals of one scale; between text and bytes;
/// between the units of times, and of timestamps whatever their zones; a date to a timestamp; and
/// an integer to the date, time or timestamp that it counts.
bool CanPromote(const arrow::DataType& from, const arrow::DataType& to);

/// Copies values only if their bytes change. A finer time is floored. Null if a value does not
/// fit. `CanPromote` must hold for the array's values, which may be dictionary-encoded.
columnar::ArrayPtr TryPromote(const columnar::ArrayPtr& array, const columnar::TypePtr& type);

/// An array of one value, which is not null. Null if it is no value of `type`.
columnar::ArrayPtr TryMakeValue(const Datum& value, const columnar::TypePtr& type);

}  // namespace lakepact::datafile
