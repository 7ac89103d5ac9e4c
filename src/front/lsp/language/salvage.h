#pragma once

#include <string_view>

#include "support/base/node.h"

namespace lakepact::lsp {

/// The tree that half-typed YAML or JSON most likely means. A word without its colon is a key with
/// no value, a quote or a bracket that stays open ends where the indentation says, and a line that
/// fits nowhere is left out. Every scalar is text, and a block scalar keeps only its span.
/// Absent past the limits of support/base/yaml.h.
Node Salvage(std::string_view text);

}  // namespace lakepact::lsp
