#pragma once

// How a run read its input. A replay has to read the quarantined rows in the same way.

#include "app/engine/due_rows.h"
#include "app/engine/intake_parts.h"

namespace lakepact::app {

/// Adds the settings to the run's properties.
void NoteReadSettings(IntakeContext& context);

/// Gives a replay the operation column that the `due` rows were loaded with. Adds an error if the
/// contract now splits their files into other records, which their numbers would not find.
void RecallReadSettings(IntakeContext& context, const DueRows& due);

}  // namespace lakepact::app
