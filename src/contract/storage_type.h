#pragma once

#include <string>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "schemas/paimon/types.h"
#include "schemas/table/types.h"

namespace lakepact::contract {

/// Spells out what the contract's types imply, at every depth: a vector gets its element, a map's
/// key becomes non-null, and rounding is passed down. A type that cannot be stored is a finding.
void CompleteShape(Field& field, Diagnostics& findings);

/// Whether the field goes on with an existing column of type `stored` that cannot follow its own.
bool KeepsColumn(const Field& field, const DataType& stored);

/// An object, array or map with no declared shape. It is stored as JSON text.
bool IsShapeless(const Type& type);

/// A date, a time or a timestamp.
bool IsTemporal(const Type& type);

/// How a completed field is stored, so that Paimon and Iceberg readers agree on its values.
DataField ToStoredField(const Field& field);

/// What a child adds to its parent's name: `.name`, `[]`, `.key` or `.value`.
std::string ChildSuffix(const Type& type, int child);

/// The type in a few words, such as `decimal(9, 3)`.
std::string Describe(const Type& type);

}  // namespace lakepact::contract
