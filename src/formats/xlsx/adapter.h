#pragma once

#include "formats/input/adapter.h"

namespace lakepact::source {

const Adapter& XlsxAdapter();

}  // namespace lakepact::source
