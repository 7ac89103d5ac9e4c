#pragma once

// The use case `table mask`.

#include <map>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "front/tables/mask_quarantines.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/masked_history.h"
#include "support/base/document.h"

namespace lakepact::app {

struct MaskRequest {
  TableRef table;
  /// Strategies, and formats of `partial`, by a field's path. They override the contract.
  std::map<std::string, std::string> masks;
  std::map<std::string, std::string> formats;
  /// Gives its masks to the columns that the table has. May be null.
  const Document* contract = nullptr;
  std::string asset;
  bool dry_run = false;
};

struct MaskedColumn {
  std::string path;
  std::string from;
  std::string to;
};

struct MaskReport {
  CommitReport commit;
  /// There was something to do, which a dry run has left undone.
  bool was_due = false;
  /// It went on with a masking that had been interrupted.
  bool resumed = false;
  std::vector<MaskedColumn> columns;
  upkeep::Rewritten rewritten;
  std::vector<MaskedQuarantine> quarantines;
};

/// Masks the stored values of columns in the table, its history and its quarantines, and records
/// the masks. It first finishes a masking that was interrupted. What is wrong with a contract goes
/// to `findings`. Throws Error with kInvalidArgument, kMaskConflict, kMaskKey or kCannotDecrypt
/// before anything changes.
MaskReport MaskTable(FileSystem& fs, const MaskRequest& request, Diagnostics& findings);

}  // namespace lakepact::app
