#pragma once

// How a stored column may change without any file being rewritten or misread.

#include <string>
#include <string_view>

#include "schemas/paimon/schema.h"

namespace lakepact::table {

/// Starts the table options that keep a field's `FieldNotes`: `lakepact.field.<id>.<note>`.
inline constexpr std::string_view kNotePrefix = "lakepact.field.";

/// Whether `to` is wider than the primitive type `from` in a way that both formats allow.
bool Promotes(const DataType& from, const DataType& to);

/// Why a top-level column's name and type are fixed, such as "in the primary key"; or empty.
std::string_view PinnedAs(const paimon::TableSchema& schema, std::string_view column);

bool IsSequenceField(const paimon::TableSchema& schema, std::string_view column);

/// Makes the options that name top-level columns follow them, by field id, from `before` to
/// `after`, and removes those of dropped fields.
void FollowColumns(const paimon::TableSchema& before, paimon::TableSchema& after);

/// Numbers `schema` as the one after `before`, if they differ, and says whether they do.
bool Succeed(const paimon::TableSchema& before, paimon::TableSchema& schema);

/// Appends `field` to `siblings`, under ids that the table has never used.
void AppendField(DataField field, std::vector<DataField>& siblings, int& highest_field_id);

}  // namespace lakepact::table
