#pragma once

#include <cstddef>
#include <vector>

#include "support/base/node.h"

namespace lakepact::lsp {

/// From a collection to one of its values.
struct Step {
  Node parent;
  /// Absent in a sequence.
  Node key;
};

/// The way from the root to a scalar.
struct Trail {
  std::vector<Step> steps;
  /// Absent if there is none at the offset.
  Node token;
  /// The token is the key of the last step, not its value.
  bool on_key = false;

  /// The mapping that lies `up` mappings above the innermost one; absent past the root.
  Node Mapping(size_t up = 0) const;
};

/// To the scalar that holds the byte at `offset`.
Trail TrailTo(const Node& root, size_t offset);

/// The same for a cursor, which may also stand just after a scalar.
Trail TrailToCursor(const Node& root, size_t offset);

}  // namespace lakepact::lsp
