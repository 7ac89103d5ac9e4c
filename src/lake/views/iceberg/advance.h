#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/tags.h"
#include "lake/views/iceberg/source.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// The Paimon state that a view is to show.
struct Goal {
  std::vector<paimon::Tag> tags;
  int64_t snapshot_id = 0;
  /// Untagged snapshots below this one leave the view.
  int64_t first_kept = 0;
};

/// One attempt to move the view from the versions in `listing` to `goal`. `view` is what the next
/// version keeps, and `anchor` its snapshot to build on, if it has one. Stops early if another
/// publisher writes a version first.
void Advance(const Source& source, const Listing& listing, iceberg::TableMetadata view,
             std::optional<int64_t> anchor, const Goal& goal);

}  // namespace lakepact::publish
