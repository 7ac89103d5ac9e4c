#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& ParquetAdapter();

}  // namespace lakepact::source
