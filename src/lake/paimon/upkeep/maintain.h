#pragma once

// The upkeep that a table does by itself, by the options in lake/paimon/upkeep_options.h. It is
// safe to interrupt, to repeat and to race. Publish first. Each `store` has an absolute root.

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/paimon/upkeep/expire.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// The command did its work, but expiring the table or removing its leftovers afterwards failed.
inline constexpr Code kUpkeepFailed{"upkeep-failed"};
/// The table keeps all of its history, and could expire it by itself. This is only a notice.
inline constexpr Code kUpkeepOff{"upkeep-off"};
}  // namespace lakepact::codes

namespace lakepact::upkeep {

/// Expires a batch of snapshots once one is due, and looks for leftovers once in their age. When
/// neither is due it reads a few small files, however long the history is. A failure is a warning.
/// `iceberg_metadata` follows if the view gets a new version.
void MaintainAfterCommit(const paimon::Store& store, std::optional<std::string>& iceberg_metadata,
                         Diagnostics& findings);

/// Expires and removes all that is due, without waiting for a batch. If the table does not expire
/// itself, only its leftovers go. Throws as `Expire` does.
ExpireResult Maintain(const paimon::Store& store, Diagnostics& findings);

}  // namespace lakepact::upkeep
