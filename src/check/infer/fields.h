#pragma once

#include <functional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "sources/source.h"

namespace lakepact::codes {
/// `init` left something in the data out of the contract, or made a choice that you should review.
inline constexpr Code kInferred{"inferred"};
}  // namespace lakepact::codes

namespace lakepact::infer {

/// Fields that every well-formed row of `source` satisfies, from one pass in bounded memory.
/// `progress` may be empty. Throws Error with kUnsupported if no table could hold the columns, and
/// with kAmbiguousNumbers.
std::vector<contract::Field> InferFields(source::Source& source,
                                         const contract::InputSpelling& spelling,
                                         const std::function<void(double)>& progress,
                                         Diagnostics& findings);

/// The same for the columns that a table lacks, so it gives no advice on a contract. `stored` names
/// those that it has, and is empty for a new table. Also throws Error with kAmbiguousTimes.
std::vector<contract::Field> InferNewColumns(source::Source& source,
                                             const contract::InputSpelling& spelling,
                                             const std::vector<std::string>& stored,
                                             Diagnostics& findings);

}  // namespace lakepact::infer
