#include "sources/tables/relocated_rows.h"

#include <algorithm>
#include <utility>

#include "formats/datafile/deletion_vector.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// Adds the row that was at `position` of the copy's file, unless it has been deleted.
void AddRelocatedRow(int64_t first, int64_t position, const std::vector<table::Piece>& pieces,
                     TableFile& file) {
  const auto piece = std::ranges::partition_point(
      pieces, [&](const table::Piece& each) { return each.first + each.rows <= position; });
  if (piece == pieces.end() || piece->first > position) return;
  file.pieces.push_back({.first = first,
                         .start = piece->start + position - piece->first,
                         .rows = 1,
                         .holder = piece->holder});
  file.rows = first + 1;
}

}  // namespace

std::string NameOfFile(std::string_view location) {
  return std::string(io::BaseName(WithoutSuffix(location)));
}

bool Covers(const table::Relocation& relocation, const SoughtRows& sought) {
  if (relocation.is_renumbered) return true;
  for (const uint64_t number : sought.numbers) {
    if (relocation.rows.contains(static_cast<int64_t>(number) - 1)) continue;
    // A replay that found the rows mixed with others has quarantined them under other numbers.
    return sought.seen_at >= relocation.snapshot_id;
  }
  return true;
}

std::optional<TableFile> FollowRelocation(const std::string& location, const SoughtRows& sought,
                                          const table::Relocation& relocation,
                                          const std::map<std::string, Whereabouts>& found,
                                          const std::vector<DataField>& columns) {
  TableFile file{.path = std::string(WithoutSuffix(location))};
  file.suffix = location.substr(file.path.size());
  if (relocation.is_renumbered) file.read_from = file.path;
  // Once a file is gone, the rows may have been quarantined again under other numbers.
  const auto is_lost = [&](const std::string& name) { return found.at(name).is_lost; };
  if (std::ranges::any_of(relocation.files, is_lost)) return std::nullopt;
  std::map<int, datafile::RowPositions> lacking;
  for (const auto& [first, row] : relocation.rows) {
    const bool is_sought = sought.numbers.contains(static_cast<uint64_t>(first + 1));
    if (row.file < 0 || !(is_sought || relocation.is_renumbered)) continue;
    AddRelocatedRow(first, row.position, found.at(relocation.files[row.file]).pieces, file);
    for (const int id : row.lacking) lacking[id].add(static_cast<uint64_t>(first));
  }
  for (size_t column = 0; column < columns.size(); ++column) {
    if (auto rows = lacking.extract(columns[column].id)) {
      file.gaps[column] = datafile::EncodeDeletionVector(std::move(rows.mapped()));
    }
  }
  return file;
}

}  // namespace lakepact::source
