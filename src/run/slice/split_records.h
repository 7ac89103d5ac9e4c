#pragma once

// A step such as an explode or a join makes several rows of one record, and may have had only some
// of them quarantined. A replay reads the whole record, and cannot tell which those were.

#include <cstdint>
#include <map>
#include <vector>

#include "run/slice/due_rows.h"
#include "run/slice/replaced_rows.h"

namespace lakepact::app {

/// By run id and `_source`: a record's number, once for each of its quarantined rows but the first.
using RepeatedRecords = std::map<Quarantined::key_type, std::vector<uint64_t>>;

/// Has an append of `source` blocked if it gives more rows than were quarantined. A key makes that
/// needless, since it keeps a row from being stored twice.
void LimitSplitRecords(IntakeContext& context, const source::Source& source, const DueRows& due,
                       const Quarantined& quarantined, const RepeatedRecords& repeats);

}  // namespace lakepact::app
