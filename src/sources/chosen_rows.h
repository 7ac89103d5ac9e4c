#pragma once

#include <memory>
#include <vector>

#include "sources/source.h"
#include "sources/split.h"

namespace roaring {
class Roaring64Map;
}  // namespace roaring

namespace lakepact::source {

/// The rows of `source` whose numbers are in `rows`, which has a set for each of its inputs.
std::unique_ptr<Source> ChooseRows(std::unique_ptr<Source> source,
                                   std::vector<roaring::Roaring64Map> rows);

/// `source` without the first rows of its inputs, as many as `counts` has for each. The others keep
/// their numbers.
std::unique_ptr<Source> SkipFirstRows(std::unique_ptr<Source> source,
                                      const std::vector<int64_t>& counts);

/// The same choice again, from what a split says of each input.
std::unique_ptr<Source> ChooseNumbers(std::unique_ptr<Source> source,
                                      const std::vector<ChosenNumbers>& chosen);

}  // namespace lakepact::source
