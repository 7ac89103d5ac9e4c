#pragma once

#include <memory>
#include <optional>

#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/table.h"

namespace lakepact::table {

/// A write to a key table. `binding` must outlive it.
std::unique_ptr<Write> BeginKeyWrite(const Binding& binding, const WriteOptions& options);

/// The same, for rows that were worked out from those of `base`. If any row has changed since, its
/// commit throws Error with kStaleCommit.
std::unique_ptr<Write> BeginDerivedWrite(const Binding& binding, const WriteOptions& options,
                                         const std::optional<paimon::Snapshot>& base);

}  // namespace lakepact::table
