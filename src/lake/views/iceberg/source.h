#pragma once

#include <vector>

#include "lake/paimon/store.h"
#include "lake/views/iceberg/data_files.h"
#include "lake/views/iceberg/options.h"
#include "lake/views/iceberg/rule.h"
#include "lake/views/iceberg/schemas.h"
#include "lake/views/iceberg/view_folder.h"

namespace lakepact::publish {

/// What every snapshot of one publication is made from.
struct Source {
  const paimon::Store& store;
  const ViewFolder& folder;
  const ViewOptions& options;
  const Rule& rule;
  const Schemas& schemas;
  const DataFiles& files;

  /// The live files of `commit` that the view lists.
  std::vector<paimon::ManifestEntry> ShownFiles(const paimon::Snapshot& commit) const {
    std::vector<paimon::ManifestEntry> live = store.LiveEntries(commit);
    std::erase_if(live, [&](const paimon::ManifestEntry& entry) { return !rule.Shows(entry); });
    return live;
  }
};

/// What one commit does to the files that the view lists. A file that stays listed at another
/// level is in neither part.
struct FileChange {
  std::vector<paimon::ManifestEntry> added;
  std::vector<paimon::ManifestEntry> removed;
};

}  // namespace lakepact::publish
