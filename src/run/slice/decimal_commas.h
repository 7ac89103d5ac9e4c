#pragma once

// The decimal mark is one decision for a whole file, even if a run takes only some of its rows.

#include "run/slice/context.h"

namespace lakepact::app {

/// For `ReadSettings::number_columns`.
std::string DigestNumberColumns(const contract::Asset& asset, const TextFlags& flags);

/// Tells a replay if any row of `source` has a decimal comma, unless the mark is declared. It reads
/// no row if the runs that loaded the files at `taken_at` looked for one in the same columns.
void FindDecimalCommasForReplay(SliceContext& context, source::Source& source,
                                const std::vector<std::string>& taken_at);

/// The same for a load of files that have grown, unless the runs that took their first rows
/// recorded what those showed.
void FindDecimalCommasInEarlierRows(SliceContext& context, source::Source& source);

}  // namespace lakepact::app
