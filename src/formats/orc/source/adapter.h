#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& OrcAdapter();

}  // namespace lakepact::source
