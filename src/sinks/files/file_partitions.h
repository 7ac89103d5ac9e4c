#pragma once

#include <string>

#include "lakepact/file_system.h"
#include "schemas/table/definition.h"
#include "schemas/table/periods.h"

namespace lakepact::sink {

/// The partition columns of the target of files at `path`. Where `definition` names no period, the
/// folders that are there already decide. Throws as `PlanPartitions` does.
table::PartitionColumns PartitionFiles(FileSystem& fs, const std::string& path,
                                       const table::Definition& definition);

}  // namespace lakepact::sink
