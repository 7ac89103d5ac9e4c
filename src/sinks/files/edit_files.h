#pragma once

#include <functional>

#include "sinks/connector.h"
#include "sinks/rows.h"

namespace lakepact::sink {

/// Returns its argument to leave those rows as they are, or else other rows with the same columns.
using EditRows = std::function<BatchPtr(const BatchPtr&)>;

/// Passes every row of a quarantine's Parquet or CSV files through `edit`, once and in order, and
/// replaces the files in one step if any changed. The columns have the names that each file gives
/// them, and in a CSV file all are text. Waits for other writers. A `dry_run` replaces nothing.
/// Returns whether a row changed.
bool EditFiles(const Destination& destination, const EditRows& edit, bool dry_run = false);

}  // namespace lakepact::sink
