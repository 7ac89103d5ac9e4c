#include "sinks/connector.h"

namespace lakepact::sink {

const Abilities& Destination::abilities() const {
  static constexpr Abilities kNone;
  return connector != nullptr ? connector->abilities : kNone;
}

std::string Destination::Name() const {
  return is_table() ? table.database + "." + table.name : path;
}

std::string Destination::Root() const { return is_table() ? connector->root(table) : path; }

}  // namespace lakepact::sink
