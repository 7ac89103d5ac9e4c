#include "front/tables/run_history.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <utility>

#include "lake/journal/attempt_log.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/table/warehouse.h"

namespace lakepact::app {
namespace {

using pipeline::RecordedRun;

std::vector<RecordedRun> DescribeRecords(const std::vector<table::RunRecord>& records) {
  std::vector<RecordedRun> runs;
  runs.reserve(records.size());
  for (const table::RunRecord& record : records) {
    runs.push_back(pipeline::DescribeCommit(record.committed, record.time_ms));
  }
  return runs;
}

std::vector<RecordedRun> DescribeAttempts(const std::vector<std::string>& texts) {
  return {std::from_range, std::views::transform(texts, pipeline::ParseAttempt)};
}

}  // namespace

std::vector<RecordedRun> LatestRuns(FileSystem& fs, const table::Location& location, size_t count) {
  const paimon::Store store = StoreAt(fs, location);
  std::vector<RecordedRun> runs = DescribeRecords(table::RunLog(store).Latest(count));
  // The commits keep their order, whatever their writers' clocks said.
  auto place = runs.begin();
  for (RecordedRun& attempt : DescribeAttempts(table::AttemptLog(fs, store.root()).Newest(count))) {
    place = std::find_if(place, runs.end(),
                         [&](const RecordedRun& run) { return run.ended_ms < attempt.ended_ms; });
    place = std::next(runs.insert(place, std::move(attempt)));
  }
  runs.resize(std::min(runs.size(), count));
  return runs;
}

std::vector<RunPage> ReadRunPages(FileSystem& fs, const table::Location& location) {
  const paimon::Store store = StoreAt(fs, location);
  std::vector<RunPage> pages;
  for (auto& records : table::RunLog(store).Pages()) {
    pages.emplace_back([records = std::move(records)] { return DescribeRecords(records()); });
  }
  constexpr int kAttemptsPerPage = 64;
  const std::vector<std::string> attempts = table::AttemptLog(fs, store.root()).Newest();
  for (const auto some : attempts | std::views::reverse | std::views::chunk(kAttemptsPerPage)) {
    pages.emplace_back(std::bind_front(DescribeAttempts, std::vector(std::from_range, some)));
  }
  return pages;
}

std::vector<table::Location> ListUnbornTables(FileSystem& fs, const std::string& warehouse) {
  std::vector<table::Location> names = ListTableFolders(fs, warehouse);
  std::erase_if(names, [&](const table::Location& name) {
    const std::string root = FolderOf(name);
    return !table::AttemptLog(fs, root).HasEntries() || IsTable(fs, root);
  });
  return names;
}

}  // namespace lakepact::app
