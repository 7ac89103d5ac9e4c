#include "sources/source.h"

#include "lakepact/diagnostic.h"
#include "sources/split.h"

namespace lakepact::source {

Split Source::MakeSplit(const std::vector<Part>& /*parts*/) const {
  throw Error(codes::kInternal, "this source cannot be read by another process");
}

}  // namespace lakepact::source
