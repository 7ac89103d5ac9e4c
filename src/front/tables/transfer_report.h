#pragma once

#include <optional>
#include <string>

#include "front/tables/commit_report.h"
#include "support/base/json.h"

namespace lakepact::app {

/// What `table rename` or `table copy` did.
struct TransferReport {
  /// Of the table under its new name. `committed` is false if the work had been done before.
  CommitReport commit;
  /// The original's `database.name`.
  std::string from;
  /// The new name of the table's own quarantine, if it has one.
  std::optional<std::string> quarantine;
};

/// The keys that both commands add to those of `CommitJson`.
Json DetailsOf(const TransferReport& report);

}  // namespace lakepact::app
