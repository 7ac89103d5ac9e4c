#pragma once

// Writes the rows of a table anew, under another key or in other partitions.

#include "lake/paimon/commit.h"
#include "lake/paimon/upkeep/copy_table.h"

namespace lakepact::upkeep {

/// Writes data and index files into `to`, and describes them in `request`, unless the rows do not
/// `fit`. The source has a snapshot.
///
/// Rows keep the order of their arrival. If the key stays, so do the deletes and the remembered
/// rows of a key table, which decide over changes that arrive late.
CopiedRows RewriteRows(const CopySource& source, const paimon::Store& to,
                       const paimon::TableSchema& schema, const CopyOptions& options,
                       paimon::CommitRequest& request);

/// Throws Error with kCancelled.
void ThrowIfCopyCancelled(const CopyOptions& options);

}  // namespace lakepact::upkeep
