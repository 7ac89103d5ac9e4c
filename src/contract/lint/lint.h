#pragma once

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/document.h"
#include "support/base/node.h"

namespace lakepact::contract::lint {

/// Every problem of a contract in any standard, each once, in the order of the text. Reads no rows
/// and, from `fs`, only the files that the contract includes. `tree`, if given, receives the
/// parsed text, or an absent node if it does not parse.
Diagnostics Lint(const Document& document, FileSystem& fs, Node* tree = nullptr);

}  // namespace lakepact::contract::lint
