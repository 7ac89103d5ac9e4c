#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "lake/paimon/store.h"
#include "lake/views/publish.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A table's metadata names a file that is not there.
inline constexpr Code kMissingFile{"missing-file"};
/// A file has another size than its metadata records, or cannot be read.
inline constexpr Code kDamagedFile{"damaged-file"};
/// The Iceberg view does not agree with its Paimon table.
inline constexpr Code kViewDiffers{"view-differs"};
}  // namespace lakepact::codes

namespace lakepact::publish {

/// What `Verify` looked at.
struct Verified {
  std::optional<int64_t> snapshot_id;
  Published views;
  int64_t snapshots = 0;
  int64_t tags = 0;
  int64_t files = 0;
  /// The rows that the views' current snapshots hide.
  int64_t superseded_rows = 0;
  /// Checking the views found nothing beyond what checking the table had.
  bool view_is_sound = true;
};

using DataFileVisitor = std::function<void(const paimon::ManifestEntry&)>;

/// Checks that the files of every snapshot and tag, in every format, exist with their recorded
/// sizes, and that each view is current and lists Paimon's files. Works out afresh the delete
/// vectors of the current and the tagged snapshots. Adds an error to `findings` for each
/// difference, and writes nothing. Throws Error with kIo or kUnsupported. `visit` may be empty, and
/// is called once for each data file that has its recorded size.
Verified Verify(const paimon::Store& store, Diagnostics& findings,
                const DataFileVisitor& visit = {});

}  // namespace lakepact::publish
