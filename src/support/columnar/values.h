#pragma once

// Single values of Arrow arrays and of Parquet statistics.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <string_view>

#include "lakepact/datum.h"

namespace lakepact::columnar {

/// The stored bytes of a non-null value of a text, binary or whole-byte fixed-width array.
std::string_view BytesAt(const arrow::ArrayData& array, int64_t row);

/// A value of a primitive array, which may be dictionary-encoded.
Datum DatumAt(const arrow::Array& array, int64_t row);

/// A Parquet statistic of a column that was written from `type`.
Datum DecodeBound(const arrow::DataType& type, std::string_view bytes);

}  // namespace lakepact::columnar
