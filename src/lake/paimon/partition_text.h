#pragma once

#include <string>
#include <string_view>

#include "lakepact/datum.h"
#include "schemas/table/types.h"

namespace lakepact::paimon {

/// Whether every JVM spells this type's partition values alike, and `PartitionText` does too.
/// `legacy` is the option `partition.legacy-name`.
bool HasPartitionText(const DataType& type, bool legacy);

/// A value as Java puts it in a folder's name, before escaping. Empty for null and for blank text,
/// which take the default name. Throws Error with kUnsupported for a year that is too far away.
std::string PartitionText(const Datum& value, const DataType& type, bool legacy);

}  // namespace lakepact::paimon
