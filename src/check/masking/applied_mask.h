#pragma once

#include <string>

namespace lakepact::pipeline {

struct AppliedMask {
  std::string column;
  std::string strategy;
};

}  // namespace lakepact::pipeline
