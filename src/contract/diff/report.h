#pragma once

#include <span>
#include <string>

#include "contract/diff/diff.h"
#include "support/base/json.h"

namespace lakepact::contract::diff {

/// A line for each change, a second one for its effects if it has any, and a summary.
std::string RenderText(std::span<const Change> changes);

/// The keys breaking, breaks_readers, breaks_writers, table_can_follow and changes.
Json RenderJson(std::span<const Change> changes);

}  // namespace lakepact::contract::diff
