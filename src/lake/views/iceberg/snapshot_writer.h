#pragma once

#include <string>
#include <vector>

#include "lake/views/iceberg/manifest_editor.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// Writes the delete files, manifests and manifest list of the Iceberg snapshot for `commit`, and
/// adds their paths to `created`. Applies the commit's changes to `parent`, or starts from all live
/// files if that is null. Throws Error with kCorrupt if `parent` lacks a file that the commit
/// deletes.
iceberg::Snapshot WriteSnapshot(const Source& source, const paimon::Snapshot& commit,
                                const iceberg::Snapshot* parent, const Numbers& numbers,
                                std::vector<std::string>& created);

}  // namespace lakepact::publish
