#pragma once

// One Parquet or CSV file of a target.

#include <functional>
#include <string>
#include <vector>

#include "sinks/target/rows.h"
#include "sinks/target/target.h"

namespace lakepact::target {

/// With its dot.
std::string_view ExtensionOf(Format format);

/// Writes a new local file, durably. `rows` have the columns `fields`.
void WriteDataFile(const std::string& path, Format format,
                   const std::vector<paimon::DataField>& fields, const lsm::RunStream& rows);

/// Reads a file in order, as the columns `fields`; those that it lacks are null. Throws Error with
/// kSchemaMismatch if it has another column, or a value that does not fit.
void ReadDataFile(const std::string& path, Format format,
                  const std::vector<paimon::DataField>& fields,
                  const std::function<void(std::vector<ArrayPtr>)>& consume);

}  // namespace lakepact::target
