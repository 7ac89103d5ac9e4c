#pragma once

// Finds quarantined rows in a copy of the table that they were read from. They keep the location
// and the numbers that they had there, so nothing else in a replay has to know of the copy.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/relocations.h"
#include "sources/tables/table_source.h"

namespace lakepact::source {

/// What has become of a file of the copy since.
struct Whereabouts {
  /// Where its rows are, ascending by `first`.
  std::vector<table::Piece> pieces;
  /// Its rows may be in the table, but their places are not known.
  bool is_lost = false;
};

/// The name of the data file of an input's location.
std::string NameOfFile(std::string_view location);

/// Whether `relocation` tells of all the `sought` rows.
bool Covers(const table::Relocation& relocation, const SoughtRows& sought);

/// The input for `location`, which has no pieces if the rows have all been deleted. `found` has
/// each of the relocation's files, and `columns` are the table's. Nullopt if some of the rows
/// cannot be found.
std::optional<TableFile> FollowRelocation(const std::string& location, const SoughtRows& sought,
                                          const table::Relocation& relocation,
                                          const std::map<std::string, Whereabouts>& found,
                                          const std::vector<DataField>& columns);

}  // namespace lakepact::source
