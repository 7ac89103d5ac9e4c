#pragma once

// A step such as an explode or a join makes several rows of one record, and may have had only some
// of them quarantined. A replay reads the whole record, and cannot tell which those were.

#include "run/slice/due_rows.h"
#include "run/slice/replaced_rows.h"

namespace lakepact::app {

/// Blocks an append of `source` that gives more rows than were quarantined. With a primary key
/// there is no need to, since the key keeps a row from being stored twice.
void LimitSplitRecords(SliceContext& context, const source::Source& source, const DueRows& due,
                       const Quarantined& quarantined, const RepeatedRecords& repeats);

}  // namespace lakepact::app
