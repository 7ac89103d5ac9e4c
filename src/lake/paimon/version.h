#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lake/paimon/store.h"

namespace lakepact::paimon {

/// A point in a table's history. At most one member is set; none means the present.
struct Version {
  std::optional<int64_t> snapshot_id;
  std::optional<std::string> tag;
  /// The last snapshot that was committed at or before this time.
  std::optional<int64_t> as_of_millis;

  bool is_latest() const { return !snapshot_id && !tag && !as_of_millis; }
};

/// Nullopt for the present of a table without a commit. A snapshot that has expired is still found
/// by its id if a tag keeps it. Throws Error with kNotFound, and a hint of what there is.
std::optional<Snapshot> FindVersion(const Store& store, const Version& version);

}  // namespace lakepact::paimon
