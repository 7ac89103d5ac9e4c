#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lake/journal/journal.h"
#include "sources/checkpoint/intake.h"

namespace lakepact::source {

/// Lets the run with this id commit `intake`, which it chose by the checkpoint at the commit
/// `seen`, only if no rollback and no run of some of the same input has come between. A full load
/// depends on no checkpoint, and may always commit.
std::shared_ptr<const table::InputGuard> GuardIntake(std::shared_ptr<const table::Journal> journal,
                                                     int64_t seen, std::string run_id,
                                                     Intake intake);

}  // namespace lakepact::source
