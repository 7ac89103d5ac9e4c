#pragma once

// Stores the columns that order changes in a table's options.

#include <optional>
#include <string>
#include "lake/rows/change_order.h"
#include "schemas/paimon/schema.h"
#include "schemas/table/definition.h"
#include "schemas/table/location.h"

namespace lakepact::table {

/// Puts the order that `definition` asks for under the option that suits the table. For a new table
/// that is in the definition's options. For a `stored` one it is taken out of them and returned.
std::string SettleOrder(Definition& definition, const std::optional<paimon::TableSchema>& stored);

/// Makes an existing key table order by `columns`, a list. False if it does already. Throws Error
/// with kSchemaMismatch if it orders by others.
bool AddOrder(const std::string& columns, const Location& location, paimon::TableSchema& schema);

}  // namespace lakepact::table
