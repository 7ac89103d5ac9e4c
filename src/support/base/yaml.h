#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact {

namespace codes {
/// The text is not well-formed YAML or JSON.
inline constexpr Code kSyntax{"syntax"};
/// A YAML or JSON mapping has the same key twice.
inline constexpr Code kDuplicateKey{"duplicate-key"};
/// A contract is too large, is nested too deeply, or has aliases that expand too far.
inline constexpr Code kLimitExceeded{"limit-exceeded"};
}  // namespace codes

inline constexpr size_t kMaxDocumentBytes = size_t{32} << 20;
/// These three count what an alias stands for each time that it is used.
inline constexpr size_t kMaxDocumentDepth = 128;
inline constexpr size_t kMaxDocumentNodes = 2'000'000;
/// The text and the paths of all nodes.
inline constexpr size_t kMaxExpandedBytes = size_t{256} << 20;

/// Parses one YAML 1.2 or JSON document from UTF-8. Aliases and merge keys are resolved, and what
/// they bring in keeps the position of its anchor. Of two equal keys the first stays. An empty
/// document is a null node. Returns nullopt, with a finding, after a syntax error or past a limit.
std::optional<Node> ParseYaml(std::string_view text, Diagnostics& findings);

/// Whether `text` is a number in decimal notation, such as `-1`, `.5` or `1.5e3`.
bool IsDecimalNumber(std::string_view text);

}  // namespace lakepact
