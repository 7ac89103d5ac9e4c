#pragma once

// What the key ranges in manifests say about which files can share a key.

#include <arrow/type_fwd.h>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "lake/paimon/lsm/bucket.h"
#include "lake/paimon/lsm/layout.h"
#include "lakepact/datum.h"

namespace lakepact::lsm {

/// One value per key column.
using Key = std::vector<Datum>;

Key KeyAt(const arrow::RecordBatch& batch, std::span<const int> columns, int64_t row);

/// In the order of `Keys`.
std::weak_ordering CompareKeys(const Key& a, const Key& b);

struct KeyedFile {
  /// Throws Error with kCorrupt. `entry` must outlive this.
  KeyedFile(const paimon::ManifestEntry& entry, const Layout& layout);

  const paimon::DataFileMeta& meta() const { return entry->file; }
  bool Overlaps(const KeyedFile& other) const;

  const paimon::ManifestEntry* entry;
  Key min;
  Key max;
};

using KeyedFiles = std::vector<const KeyedFile*>;

void SortByFirstKey(KeyedFiles& files);

/// Files of one bucket, in groups that share no key with each other. The groups, and the files in
/// each, ascend by their first key.
std::vector<KeyedFiles> SplitIntoSections(KeyedFiles files);

/// Files that ascend by their first key, as the fewest sorted runs.
std::vector<KeyedFiles> SplitIntoRuns(const KeyedFiles& files);

int64_t CountRows(const KeyedFiles& files);
Entries EntriesOf(const KeyedFiles& files);

}  // namespace lakepact::lsm
