#pragma once

#include "lakepact/file_system.h"
#include "schemas/table/masks.h"
#include "sources/source.h"

namespace lakepact::sink {

/// The masks that the source's values have been through, if a sink wrote them: as a table, the view
/// of one, or files. Throws Error with kMaskConflict if its files differ in them, unless
/// `may_differ`.
table::StoredMasks MasksOfSource(FileSystem& fs, const source::Source& source,
                                 bool may_differ = false);

}  // namespace lakepact::sink
