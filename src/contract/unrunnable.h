#pragma once

// Which of the rules that do not run were never meant for lakepact.

#include <string_view>

#include "contract/model.h"
#include "support/base/node.h"

namespace lakepact::contract {

/// Reasons for skipping a rule that leave a promise of the contract unchecked. An export keeps a
/// rule's reason, and so keeps this meaning.
inline constexpr std::string_view kUncheckedConstraint =
    "lakepact cannot check this constraint on a field of this type";
inline constexpr std::string_view kRuleWithoutAsset =
    "the rule belongs to no asset; move it into the quality list of one";
inline constexpr std::string_view kEnforcedForeignKey =
    "a foreign_key only documents a field; write it as referential_integrity over a link";

/// Whether an ODCS rule asks for a check: it is neither prose nor for a named engine.
bool AsksForCheck(const Node& rule);

/// For a rule of the kind kNotRunnable.
bool IsMeantForUs(const Rule& rule);

}  // namespace lakepact::contract
