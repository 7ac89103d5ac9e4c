#pragma once

#include <optional>

#include "contract/lint/vocabulary.h"
#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact::contract::lint {

/// Why `node` is not one `value`, if it is not. The keys of a mapping are not looked at.
std::optional<Diagnostic> Misfit(const Node& node, const Value& value, Version version);

/// Says that `version` wants `expected`, such as "a list", in the place of `node`.
Diagnostic WrongKind(const Node& node, std::string_view expected, std::string hint,
                     Version version);

}  // namespace lakepact::contract::lint
