#pragma once

// Java Paimon can overwrite a snapshot on S3 after its writer has ended (see renames.h). A run's
// record shows such a loss. Any other commit that changes rows leaves a receipt, which is a small
// file that stays until a later commit has been built on that snapshot.

#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// Another program has overwritten a snapshot of lakepact's, so the table lacks that commit's
/// change.
inline constexpr Code kCommitOverwritten{"commit-overwritten"};
}  // namespace lakepact::codes

namespace lakepact::paimon {

/// What the receipts of a table say.
struct Receipts {
  struct Loss {
    Diagnostic problem;
    /// Deleting this receipt gives the commit up.
    std::string path;
  };
  std::vector<Loss> losses;
  /// The paths of the receipts whose commits are not lost. A commit that begins after they were
  /// read makes them unnecessary.
  std::vector<std::string> honoured;

  /// Throws Error with kCommitOverwritten if there is a loss.
  void RequireNoLoss() const;
};

/// Reads nothing unless the table is on S3.
Receipts ReadReceipts(const Store& store);

/// Does nothing unless the table is on S3.
void LeaveReceipt(const Store& store, const Snapshot& snapshot);

}  // namespace lakepact::paimon
