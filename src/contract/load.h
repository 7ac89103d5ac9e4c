#pragma once

#include <optional>
#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/document.h"

namespace lakepact::contract {

/// Reads a contract file as UTF-8, whatever its byte order mark says it was.
/// Throws Error with kNotFound, kIo or kLimitExceeded.
Document ReadDocument(FileSystem& fs, std::string_view path);

/// Reads a YAML or JSON contract. Every problem goes to `findings`, and the result holds what was
/// understood: run it only if there is no error. Returns nullopt if it is no contract at all.
/// Files that the contract includes are read from `fs`, beside the document's name. `tree`, if
/// given, receives the parsed text.
std::optional<Contract> Load(const Document& document, Diagnostics& findings,
                             FileSystem& fs = LocalFileSystem(), Node* tree = nullptr);

}  // namespace lakepact::contract
