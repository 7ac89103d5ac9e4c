#pragma once

// A column of the contract that an input lacks, beside an unknown one of nearly its name.

#include <span>
#include <vector>

#include "check/rules/skip_list.h"
#include "contract/model.h"
#include "sources/source.h"

namespace lakepact::pipeline {

/// Adds an error for each such column among the inputs at these indexes, unless `skips`, which may
/// be null, has `<column>.spelling`. In JSON each record counts: an input that has both names is
/// read again, to see whether they ever stand together.
void FindMisspeltColumns(const std::vector<contract::Field>& fields, source::Source& source,
                         std::span<const size_t> inputs, rules::SkipList* skips,
                         Diagnostics& findings);

}  // namespace lakepact::pipeline
