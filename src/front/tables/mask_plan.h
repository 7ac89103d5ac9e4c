#pragma once

// Decides what `table mask` is to do, and refuses what it cannot.

#include <optional>
#include <string>
#include <vector>

#include "front/tables/past_masks.h"
#include "lake/paimon/table/stored_masks.h"

namespace lakepact::app {

/// The key that the table's values are encrypted with, if that is to be replaced.
inline constexpr const char* kOldKeyVariable = "LAKEPACT_PII_OLD_KEY";
std::optional<std::string> FindOldKey();

/// `schema` with the `wanted` masks, which go by path, with their check values, and with the
/// options of the masking `job`. Those list the wanted fields, the dropped ones that had their
/// paths and, under an old key, all that are encrypted. Throws Error with kInvalidArgument,
/// kMaskConflict or kMaskKey.
paimon::TableSchema PlanMasking(const paimon::Store& store, const paimon::TableSchema& schema,
                                const PastMasks& past, const table::StoredMasks& wanted,
                                const std::string& name, const std::string& job);

/// The masks that such a schema lists, by `FieldPlace::id`. One that does not bind is of a field
/// whose values came with it.
table::StoredMasks PlannedMasks(const paimon::TableSchema& masking);

/// For a masking that goes on after an interruption. Throws Error with kMaskKey unless the
/// environment has the salt and the key that it began with.
void RequirePlannedSecrets(const paimon::TableSchema& masking, const std::string& name);

/// Why the values of a top-level column cannot change, such as "in the primary key"; or empty.
std::string_view WhyFixed(const paimon::TableSchema& schema, const std::string& column);

/// Throws Error with kMaskConflict, which says that and gives the way on.
[[noreturn]] void RefuseFixed(const paimon::TableSchema& schema, const std::string& column,
                              const std::string& name);

}  // namespace lakepact::app
