#pragma once

// The quarantined rows that a replay is to read again.

#include <map>
#include <roaring/roaring64map.hh>
#include <string>
#include "sources/checkpoint/intake.h"

namespace lakepact::app {

struct Due {
  const source::TakenFile* file = nullptr;
  const source::TableVersion* table = nullptr;
  roaring::Roaring64Map rows;
};

// By location.
using DueRows = std::map<std::string, Due>;

}  // namespace lakepact::app
