#pragma once

#include <string_view>
#include <vector>

#include "schemas/table/types.h"

namespace lakepact::paimon {

/// Columns as SQL declares them: `id BIGINT NOT NULL, tags ARRAY<STRING>, "my row" ROW<a INT>`.
/// A name may be in double quotes or backticks. Text and bytes without a length have no limit.
/// The fields' ids are 0. Throws Error with kInvalidArgument.
std::vector<DataField> ParseColumnList(std::string_view text);

}  // namespace lakepact::paimon
