#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& JsonAdapter();
const Adapter& JsonLinesAdapter();

}  // namespace lakepact::source
