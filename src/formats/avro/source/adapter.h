#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& AvroAdapter();

}  // namespace lakepact::source
