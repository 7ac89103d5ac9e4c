#pragma once

#include <functional>

#include "lake/paimon/commit.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/table.h"

namespace lakepact::table {

/// Commits `request` unless the table has taken the run's id already, and records the run. A run
/// without an id is always committed, and leaves a record only if it has `kDecimalProperty`.
/// `keep_files` is told whether a snapshot refers to the request's files, or may do so. Throws as
/// `Transaction::Commit` does, and with kStaleCommit.
CommitResult CommitFilesOfRun(const Binding& binding, paimon::CommitRequest request,
                              const CommitOptions& options,
                              const std::function<void(bool)>& keep_files);

}  // namespace lakepact::table
