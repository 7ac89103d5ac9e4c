#pragma once

#include <optional>
#include <string_view>

#include "contract/model.h"
#include "support/base/node.h"

namespace lakepact::lsp {

/// The standard that a file is written in, by its content and else by its name; nullopt for any
/// other YAML or JSON. `lakepact lint` is told that a file is a contract and an editor is not, so
/// this asks for more than the loader does. Never kLegacyOdcs.
std::optional<contract::Standard> Recognize(std::string_view path, const Node& root);

}  // namespace lakepact::lsp
