#pragma once

// What a commit did to an append table's rows, beyond what its manifests say. The note is a
// property of the snapshot, which Java ignores. It holds file names and positions, and no data
// value.

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/commit.h"

namespace lakepact::table {

inline constexpr const char* kRowNoteProperty = "lakepact.rows";

/// By field id, the rows of a data file whose input lacked that column, as a deletion vector.
using Gaps = std::map<int, std::string>;

/// What the inputs of a commit brought, by a data file's name.
struct Deliveries {
  /// A file's rows from first to last, as pairs of an input's index and a count.
  using Runs = std::vector<std::pair<int, int64_t>>;

  /// Empty in a note if all rows came from one input.
  std::map<std::string, Runs> runs;
  std::map<std::string, Gaps> gaps;
};

struct RowNote {
  /// The rows of the file `from` went to the files `to`, in their order.
  struct Move {
    std::string from;
    std::vector<std::string> to;
    /// Counts of rows that were kept and deleted, in turn. The rows after them were kept.
    std::vector<int64_t> kept_and_deleted;
  };

  Deliveries deliveries;
  /// Not empty for a delete or a rollback, whose files hold no new rows.
  std::vector<Move> moves;
};

/// Gives `request` the note. A large one goes to a file of its own, which is durable on return.
void AttachNote(const paimon::Store& store, const RowNote& note, paimon::CommitRequest& request);

/// For a request that adds new rows. It gets a note only if that says something.
void AttachDeliveries(const paimon::Store& store, Deliveries deliveries,
                      paimon::CommitRequest& request);

/// `property` may be empty. Throws Error with kCorrupt or kNotFound.
RowNote ReadNote(const paimon::Store& store, const std::string& property);

}  // namespace lakepact::table
