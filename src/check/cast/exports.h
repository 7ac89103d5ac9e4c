#pragma once

// The steps by which a cast reads what databases export. Their results take the place of a
// column's raw values, so the quarantine holds a spelling that means the same without the contract.

#include "contract/model.h"
#include "contract/server_system.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// Notes in a run's own copy of the fields, at every depth, which system their values come from.
void NoteExporter(contract::System system, std::vector<contract::Field>& fields);

/// `raw` with typed UUIDs as text, or as bytes for a binary field, and with the text of bytes in a
/// spelling that has one meaning.
columnar::ArrayPtr SettleExported(const columnar::ArrayPtr& raw, const contract::Field& field);

/// `raw` with JSON for the arrays, records and maps among its `failed` rows that are spelt as a
/// database spells them, with plain numbers for PostgreSQL's money, and with a sign before a
/// long year from PostgreSQL or DuckDB. Null if no row changes, which is so for its own result.
columnar::ArrayPtr RespellExported(const columnar::ArrayPtr& raw, const columnar::Rows& failed,
                                   const contract::Field& field);

/// Whether the field is binary, or holds one that is.
bool HoldsBytes(const contract::Field& field);

}  // namespace lakepact::cast
