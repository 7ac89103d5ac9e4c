#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& CsvAdapter();
const Adapter& TsvAdapter();

}  // namespace lakepact::source
