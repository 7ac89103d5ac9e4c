#pragma once

// The use case `init`.

#include <functional>
#include <string>
#include <vector>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/plan/request.h"
#include "run/plan/text_flags.h"

namespace lakepact::app {

struct InitRequest {
  /// Files, folders or globs, or else a stream.
  std::vector<std::string> sources;
  const source::ArrowStream* stream = nullptr;
  /// Of the contract and its table. Empty to name them after the first source.
  std::string name;
  TextFlags text;
  /// The file that the caller will write, if any. A name that ends in `.json` asks for JSON.
  std::string output;
  std::function<void(double)> progress;
};

/// The text of a draft ODCS contract, which keeps what the text flags say. What its author should
/// review goes to `findings`. Throws Error if the data cannot be read.
std::string DraftContract(FileSystem& fs, const InitRequest& request, Diagnostics& findings);

}  // namespace lakepact::app
