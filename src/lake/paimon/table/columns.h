#pragma once

// Which columns a table may have, and which rows fit them.

#include <string>
#include <vector>

#include "lake/rows/columns.h"
#include "schemas/paimon/schema.h"

namespace lakepact::table {

/// The columns of a new table: numbered from 1, with microsecond timestamps.
void DefineColumns(std::vector<DataField> fields, paimon::TableSchema& schema);

/// Throws Error with kInvalidArgument for a name that is empty, repeated or reserved by Paimon.
void CheckNames(const std::vector<DataField>& fields);

/// Throws Error with kUnsupported for a type that lakepact cannot write as Java would read it.
void CheckTypes(const std::vector<DataField>& fields);

/// One sentence for each reason why rows of the columns `given` cannot go into `stored`.
std::vector<std::string> FindDifferences(const std::vector<DataField>& given,
                                         const std::vector<DataField>& stored);

}  // namespace lakepact::table
