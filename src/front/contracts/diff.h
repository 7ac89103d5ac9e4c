#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/diff/diff.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/document.h"

namespace lakepact::app {

struct ComparedFile {
  Document document;
  /// Only errors: warnings are for `lint`.
  Diagnostics errors;
};

struct Comparison {
  ComparedFile before;
  ComparedFile after;
  /// Nullopt if a file has errors.
  std::optional<std::vector<contract::diff::Change>> changes;
};

/// Throws Error if a file cannot be read.
Comparison CompareFiles(FileSystem& fs, std::string_view before, std::string_view after);

/// `fs` has the files that the contracts include.
Comparison CompareDocuments(FileSystem& fs, Document before, Document after);

/// The changes, or else a null `changes` and the `findings` that prevented the comparison.
std::string RenderJson(const Comparison& comparison);

}  // namespace lakepact::app
