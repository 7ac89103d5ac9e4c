#pragma once

#include <string>

namespace lakepact::table {

struct Location {
  std::string warehouse;
  std::string database;
  std::string name;
};

}  // namespace lakepact::table
