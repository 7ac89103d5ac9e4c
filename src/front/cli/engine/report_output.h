#pragma once

#include <string>
#include <vector>

#include "front/cli/command.h"
#include "run/pass/report.h"
#include "support/base/document.h"

namespace lakepact::cli {

/// Where the reports of `check` and `run` go, and in which forms.
class ReportOutput {
 public:
  /// Both fill this object, which must outlive them.
  Option FormatFlag();
  Option FileFlag();

  /// For before the work starts. Throws Error if a report file could not be written.
  void CheckFiles() const;

  const std::string& format() const { return format_; }
  bool has_files() const { return !files_.empty(); }

  /// Prints the reports, one for each asset, and the findings, and writes the report files.
  /// Returns how the command ends.
  Exit Deliver(std::vector<pipeline::Report> reports, const Diagnostics& findings,
               const Document& contract) const;

 private:
  std::string format_ = "text";
  std::vector<std::string> files_;
};

}  // namespace lakepact::cli
