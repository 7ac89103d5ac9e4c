#pragma once

// What the statistics in manifests and manifest lists say about a field's values. `RangeOf`
// throws Error with kCorrupt for a bound that does not suit the type.

#include "lake/iceberg/stored_stats.h"
#include "lakepact/iceberg/manifest_list.h"
#include "lakepact/iceberg/types.h"
#include "lakepact/predicate.h"

namespace lakepact::iceberg {

ValueRange RangeOf(const PartitionSummary& summary, const Type& type);
ValueRange RangeOf(const StoredStats& stats, const Field& field);

/// Java's ORC writer can count no nulls in a field whose struct is null in some rows. Call this
/// unless the field is known to be a top-level column.
inline ValueRange AllowForNullParents(ValueRange range, const DataFile& file) {
  range.may_have_null |= file.file_format == FileFormat::kOrc;
  return range;
}

/// Whether a value could be in both. Null equals null here, and NaN equals NaN.
bool MightOverlap(const ValueRange& a, const ValueRange& b);

}  // namespace lakepact::iceberg
