#pragma once

#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/base/document.h"

namespace lakepact::cli {

/// To standard output, which carries nothing else. Throws Error with kIo if it cannot be written.
void PrintResult(std::string_view text);

/// The same, but returns false if the output is a pipe that nobody reads any more.
bool PrintWhileRead(std::string_view text);

/// From here on the result is one JSON document. It is held back until `FinishResult`, so that a
/// failure can still become part of it.
void HoldJsonResult();

/// Prints what is held back. A `failure` goes into that document as `error`, or replaces it if it
/// is incomplete. Throws as `PrintResult` does.
void FinishResult(const Diagnostic* failure);

/// Throws Error with kAlreadyExists.
[[noreturn]] void ThrowTaken(std::string_view path);
/// Throws that if a file has this name, or Error with kNotFound if its folder is missing.
void RequireNewFile(std::string_view path);

/// To standard output if `path` is empty, and otherwise to a new file, which appears whole or not
/// at all. Throws Error with kAlreadyExists if anything has that name, a dangling link included,
/// with kNotFound if its folder is missing, or with kIo. Ctrl-C waits until the write has ended.
void WriteOutput(std::string_view path, std::string_view text);

/// To standard error.
void PrintMessage(std::string_view text);
void PrintFindings(const Diagnostics& findings, const Document* document);

}  // namespace lakepact::cli
