#pragma once

#include <memory>

#include "formats/input/adapter.h"

namespace lakepact::source {

/// As `Adapter::Open`, for the rows of an archive's data members. They follow each other in the
/// order of the members' names, and their numbers run on from one member to the next.
std::unique_ptr<Cursor> OpenMembers(const OpenFile& archive, const TextOptions& options,
                                    const Selection& selection, Input& input);

}  // namespace lakepact::source
