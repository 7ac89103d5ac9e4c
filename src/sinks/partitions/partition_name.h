#pragma once

#include <span>
#include <string>

#include "lakepact/datum.h"
#include "schemas/table/types.h"

namespace lakepact::sink {

/// For a report: `day=2026-03-02/shop=north`.
std::string NamePartition(std::span<const Datum> values, std::span<const DataField> columns);

}  // namespace lakepact::sink
