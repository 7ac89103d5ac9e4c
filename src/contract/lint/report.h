#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/document.h"

namespace lakepact::contract::lint {

struct LintedFile {
  Document document;
  Diagnostics findings;
  /// If false, the one finding says why.
  bool readable = true;
};

/// `text`, `json`, `junit`, `sarif` and `github`.
std::vector<std::string_view> ReportFormats();

/// Throws Error with kInvalidArgument for an unknown format.
std::string RenderReport(std::span<const LintedFile> files, std::string_view format);

/// Such as `2 files, 1 error, 0 warnings`.
std::string Summarize(std::span<const LintedFile> files);

}  // namespace lakepact::contract::lint
