#include "run/slice/renamed_sources.h"

#include <algorithm>
#include <map>
#include <utility>

#include "sources/tables/moved_tables.h"
#include "sources/tables/table_formats.h"

namespace lakepact::app {
namespace {

// The old folder of a table and its new one.
using FolderMove = std::pair<std::string, std::string>;

void Relocate(const FolderMove& move, std::string& path) {
  if (path.starts_with(move.first + "/")) path.replace(0, move.first.size(), move.second);
}

template <typename Rows>
void RelocateKeys(const std::map<std::string, FolderMove>& by_run, Rows& rows) {
  Rows relocated;
  while (!rows.empty()) {
    auto node = rows.extract(rows.begin());
    auto& [run_id, path] = node.key();
    if (const auto move = by_run.find(run_id); move != by_run.end()) Relocate(move->second, path);
    relocated.insert(std::move(node));
  }
  rows = std::move(relocated);
}

}  // namespace

void FollowRenamedSources(SliceContext& context, const std::vector<std::string>& locations,
                          Quarantine& quarantine) {
  std::vector<source::PastRun>& runs = context.checkpoint.runs;
  if (std::ranges::none_of(runs, [](const auto& run) { return run.intake.reads_table(); })) return;
  const auto named = locations.empty()
                         ? nullptr
                         : source::OpenIfTable(context.fs, locations, context.run.check.warehouse);
  const std::map<std::string, std::string> moved = source::FindMovedTables(
      context.fs, context.checkpoint, named ? named->version().location : "");

  std::map<std::string, FolderMove> by_run;
  for (source::PastRun& run : runs) {
    const auto found = moved.find(run.intake.table.location);
    if (found == moved.end()) continue;
    const FolderMove& move = by_run[run.run_id] = *found;
    run.intake.table.location = move.second;
    for (source::TakenFile& file : run.intake.files) Relocate(move, file.location);
  }
  RelocateKeys(by_run, quarantine.rows);
  RelocateKeys(by_run, quarantine.repeats);
}

}  // namespace lakepact::app
