#pragma once

// The part of a source table that an incremental load or a replay takes.

#include <memory>

#include "run/slice/context.h"
#include "run/slice/due_rows.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// Both are null if there is nothing to load, or an error in the findings.
std::unique_ptr<source::Source> KeepNewRows(SliceContext& context,
                                            std::unique_ptr<source::TableSource> table);
std::unique_ptr<source::Source> KeepDueFiles(SliceContext& context,
                                             std::unique_ptr<source::TableSource> table,
                                             DueRows& due);

}  // namespace lakepact::app
