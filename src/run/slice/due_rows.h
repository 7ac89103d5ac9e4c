#pragma once

// The quarantined rows that a replay is to read again.

#include <map>
#include <roaring/roaring64map.hh>
#include <string>

#include "lake/paimon/table/intake.h"

namespace lakepact::app {

struct Due {
  const table::TakenFile* file = nullptr;
  const table::TakenTable* table = nullptr;
  roaring::Roaring64Map rows;
};

// By location.
using DueRows = std::map<std::string, Due>;

}  // namespace lakepact::app
