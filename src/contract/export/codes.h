#pragma once

#include "lakepact/diagnostic.h"

// These are spelt as other exporters of the same schemas spell them, so that scripts carry over.
namespace lakepact::codes {

/// The format has no type that holds every value.
inline constexpr Code kSchemaType{"SCHEMA_TYPE"};
/// The format could hold the field, but the profile's engine cannot.
inline constexpr Code kSchemaProfile{"SCHEMA_PROFILE"};
inline constexpr Code kSchemaOption{"SCHEMA_OPTION"};
inline constexpr Code kSchemaFieldId{"SCHEMA_FIELD_ID"};
inline constexpr Code kSchemaName{"SCHEMA_NAME"};
inline constexpr Code kSchemaKey{"SCHEMA_KEY"};
inline constexpr Code kSchemaPartition{"SCHEMA_PARTITION"};
/// Presence and nullability differ, and the format has only the latter.
inline constexpr Code kSchemaRequired{"SCHEMA_REQUIRED"};
/// The exported type admits values that the contract's does not.
inline constexpr Code kSchemaWidened{"SCHEMA_WIDENED"};
inline constexpr Code kSchemaTimezone{"SCHEMA_TIMEZONE"};
inline constexpr Code kSchemaConstraint{"SCHEMA_CONSTRAINT"};
inline constexpr Code kSchemaDefault{"SCHEMA_DEFAULT"};
inline constexpr Code kSchemaQuality{"SCHEMA_QUALITY"};
inline constexpr Code kSchemaRelationship{"SCHEMA_RELATIONSHIP"};
inline constexpr Code kSchemaPolicy{"SCHEMA_POLICY"};
inline constexpr Code kSchemaDescription{"SCHEMA_DESCRIPTION"};

}  // namespace lakepact::codes
