#pragma once

#include <functional>
#include <string>

#include "call.h"
#include "lakepact/file_system.h"

namespace lakepact::python {

/// A `table` command's use case, which gives its JSON report. It must not touch Python.
using TableWork = std::function<Json(FileSystem& fs, const Cancelled&, Diagnostics& findings)>;

/// Runs `work` as `Call` does, and returns its report with the findings, placed in `contract`.
/// Once the call is cancelled, `fs` refuses to make a first change, and to open or create the data
/// files of a table that it has not committed to. So long work stops, but a commit is published.
std::string CallOnTables(const TableWork& work, const Document* contract = nullptr,
                         CallingThread* caller = nullptr);

}  // namespace lakepact::python
