#pragma once

#include "lakepact/diagnostic.h"

namespace lakepact::codes {

/// The file is in none of the contract standards that lakepact reads.
inline constexpr Code kNotAContract{"not-a-contract"};
/// The contract lacks a key that its standard or a run needs.
inline constexpr Code kMissingKey{"missing-key"};
/// The contract's standard has no such key in this place. `lint` only warns where the standard
/// allows any key, unless this one names a constraint or nearly names a label or a mask.
inline constexpr Code kUnknownKey{"unknown-key"};
/// The contract has a list where text belongs, text where a number belongs, or the like.
inline constexpr Code kWrongKind{"wrong-kind"};
/// A value in the contract is not allowed there: a malformed id, date or reference, say, a misspelt
/// label, or a rule's second operator.
inline constexpr Code kInvalidValue{"invalid-value"};
/// A `logicalType` is not one that the standard defines.
inline constexpr Code kUnknownLogicalType{"unknown-logical-type"};
/// A type in the contract does not exist, or cannot be used.
inline constexpr Code kInvalidType{"invalid-type"};
/// The contract leaves the type open, and the one chosen may not be what was meant.
inline constexpr Code kAssumedType{"assumed-type"};
/// A known key can have no effect where it stands in the contract.
inline constexpr Code kNotApplicable{"not-applicable"};
/// Two assets, properties or servers share a name. It is only a warning for names that differ in
/// case, and for rules, custom properties and assets' physical names.
inline constexpr Code kDuplicateName{"duplicate-name"};
/// A rule, a key or another part of the contract names a property that is not declared.
inline constexpr Code kUnknownProperty{"unknown-property"};
/// A regular expression does not compile.
inline constexpr Code kInvalidPattern{"invalid-pattern"};

}  // namespace lakepact::codes
