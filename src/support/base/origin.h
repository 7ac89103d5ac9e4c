#pragma once

#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact {

/// `diagnostic`, pointing at `origin`.
inline Diagnostic At(const Origin& origin, Diagnostic diagnostic) {
  diagnostic.path = origin.path;
  diagnostic.span = origin.span;
  return diagnostic;
}

}  // namespace lakepact
