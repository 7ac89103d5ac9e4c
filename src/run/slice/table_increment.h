#pragma once

// The part of a source table that an incremental load or a replay takes.

#include <memory>

#include "run/plan/table_source.h"
#include "run/slice/due_rows.h"
#include "run/slice/intake_parts.h"

namespace lakepact::app {

/// Both are null if there is nothing to load, or an error in the findings.
std::unique_ptr<source::Source> KeepNewRows(IntakeContext& context,
                                            std::unique_ptr<TableSource> table);
std::unique_ptr<source::Source> KeepDueFiles(IntakeContext& context,
                                             std::unique_ptr<TableSource> table, DueRows& due);

/// Gives `table`'s location to the runs in the context's history that read it under another path.
void RecogniseTable(IntakeContext& context, const TableSource& table);

}  // namespace lakepact::app
