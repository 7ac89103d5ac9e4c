#pragma once

// One Parquet or CSV file of a target.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/format.h"
#include "sinks/connector.h"
#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// Of a destination that is no table.
formats::Format FormatOf(const Destination& files);

/// With its dot.
std::string_view ExtensionOf(formats::Format format);

/// Writes a new file, and closes it. `rows` have the columns `fields`.
void WriteDataFile(std::unique_ptr<OutputFile> file, formats::Format format,
                   const std::vector<DataField>& fields, const lsm::RunStream& rows);

/// Of a local file. Throws Error with kCorrupt if it is not in that format.
std::vector<std::string> ReadColumnNames(const std::string& path, formats::Format format);

/// Reads a file in order, as the columns `fields`; those that it lacks are null. Throws Error with
/// kSchemaMismatch if it has another column, or a value that does not fit.
void ReadDataFile(FileSystem& fs, const std::string& path, formats::Format format,
                  const std::vector<DataField>& fields,
                  const std::function<void(std::vector<ArrayPtr>)>& consume);

}  // namespace lakepact::sink
