#pragma once

// Rows for SQL, changed on their way in.

#include <functional>
#include <string>

#include "check/rules/context.h"
#include "check/rules/row_set.h"
#include "support/sql/database.h"

namespace lakepact::rules {

/// `numbered` without some rows. `left_out` is called when a scan starts, and its result must not
/// change until that ends.
sql::TableSource Without(sql::TableSource numbered, std::function<const RowSet&()> left_out);

/// `table` with the values of one column converted.
sql::TableSource Converted(sql::TableSource table, const std::string& column, ConvertText convert);

}  // namespace lakepact::rules
