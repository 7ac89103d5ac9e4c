#pragma once

// A row of an append table keeps the identity that it arrived with: its origin, which is the data
// file that first held it, and its place there. This follows the live rows back to their origins,
// through compactions, deletes and rollbacks.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/row_note.h"

namespace lakepact::table {

/// Consecutive rows of an origin, which lie together in one file.
struct Piece {
  /// The place of the first, from 0, in the origin and in the file that holds it.
  int64_t first = 0;
  int64_t start = 0;
  int64_t rows = 0;
  /// An index into `Origins::holders`.
  size_t holder = 0;
};

/// What is left of the rows that one input brought to one data file.
struct Origin {
  std::string name;
  /// The commit that added the file, or 0 if that is not known.
  int64_t commit = 0;
  /// If several inputs share the file, which of its commit's inputs this is, from 1.
  int64_t delivery = 0;
  /// Ascending by `first`, and not empty.
  std::vector<Piece> pieces;
  /// The origin itself, if it is still stored and all of its rows are here.
  std::optional<paimon::ManifestEntry> whole;
  Gaps gaps;
};

/// How a table's rows at one snapshot relate to those at a later one.
enum class Continuity {
  /// Rows were appended, or deleted.
  kAppended,
  /// An overwrite replaced some of the earlier rows, or all of them.
  kPartlyOverwritten,
  kOverwritten,
  /// A rollback undid some of the earlier changes.
  kRolledBack,
  /// The table's history does not tell.
  kUnknown,
};

struct Origins {
  /// In their order of arrival.
  std::vector<Origin> files;
  std::vector<paimon::ManifestEntry> holders;
  Continuity continuity = Continuity::kAppended;
  /// For kRolledBack, the snapshot that was restored.
  int64_t restored = 0;
  /// For `FindNamedOrigins`: those whose rows may be in the table, but cannot be found.
  std::set<std::string> lost;
};

/// The table at one snapshot.
struct LiveFiles {
  const paimon::Store& store;
  const paimon::TableSchema& schema;
  int64_t snapshot_id = 0;
  std::span<const paimon::ManifestEntry> entries;
};

/// Every row. A file whose past is unknown is its own origin.
Origins FindAllOrigins(const LiveFiles& table);

/// The rows that arrived after the snapshot `since`. `find_taken` names the files that were read up
/// to then, which can make up for a gap in the history. `files` is of no use for the last two kinds
/// of continuity.
Origins FindNewOrigins(const LiveFiles& table, int64_t since,
                       const std::function<std::set<std::string>()>& find_taken);

/// The rows of these files, which need not be the first that held them.
Origins FindNamedOrigins(const LiveFiles& table, const std::set<std::string>& names);

}  // namespace lakepact::table
