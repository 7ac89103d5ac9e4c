#pragma once

#include "lakepact/diagnostic.h"

// These are spelt as other exporters of the same schemas spell them, so that scripts carry over.
namespace lakepact::codes {

/// The format has no type that holds every value of the field.
inline constexpr Code kSchemaType{"SCHEMA_TYPE"};
/// The format could hold the field, but the profile's engine cannot.
inline constexpr Code kSchemaProfile{"SCHEMA_PROFILE"};
/// A custom property for this format is unknown, misplaced or has an unusable value.
inline constexpr Code kSchemaOption{"SCHEMA_OPTION"};
/// A field id is out of range, or is given twice.
inline constexpr Code kSchemaFieldId{"SCHEMA_FIELD_ID"};
/// A name is blank, repeated or ambiguous, or was changed because Avro forbids it.
inline constexpr Code kSchemaName{"SCHEMA_NAME"};
/// The exported schema does not state the primary key, or a field cannot be part of a key.
inline constexpr Code kSchemaKey{"SCHEMA_KEY"};
/// The exported schema does not state the partition columns, or a field cannot be one.
inline constexpr Code kSchemaPartition{"SCHEMA_PARTITION"};
/// A field must be present but may be null, or the reverse. Only nullability is exported.
inline constexpr Code kSchemaRequired{"SCHEMA_REQUIRED"};
/// The exported type admits values that the contract's does not, such as negative or wider
/// integers.
inline constexpr Code kSchemaWidened{"SCHEMA_WIDENED"};
/// The exported schema does not state an instant's offset or a time zone's name.
inline constexpr Code kSchemaTimezone{"SCHEMA_TIMEZONE"};
/// The exported schema does not enforce a bound, length, pattern, format, rounding, list of allowed
/// values or uniqueness.
inline constexpr Code kSchemaConstraint{"SCHEMA_CONSTRAINT"};
/// The exported schema does not apply a field's default.
inline constexpr Code kSchemaDefault{"SCHEMA_DEFAULT"};
/// The exported schema does not hold the quality rules.
inline constexpr Code kSchemaQuality{"SCHEMA_QUALITY"};
/// The exported schema does not hold the foreign keys.
inline constexpr Code kSchemaRelationship{"SCHEMA_RELATIONSHIP"};
/// The exported schema does not hold a classification or a mask.
inline constexpr Code kSchemaPolicy{"SCHEMA_POLICY"};
/// The format has no place for a description: that of an element, key or value, or in Iceberg and
/// Spark that of the asset.
inline constexpr Code kSchemaDescription{"SCHEMA_DESCRIPTION"};

}  // namespace lakepact::codes
