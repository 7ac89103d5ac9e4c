#include "run/slice/quarantined.h"

#include <arrow/array/array_primitive.h>
#include <fmt/format.h>
#include <algorithm>

#include "sinks/table_log.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_source.h"
#include "support/columnar/arrays.h"
#include "support/columnar/select.h"

namespace lakepact::app {
namespace {

void AddQuarantinedRows(const source::Batch& batch, Quarantine& found) {
  const columnar::ArrayPtr run_ids = columnar::Plain(batch.columns[0]);
  const columnar::ArrayPtr locations = columnar::Plain(batch.columns[1]);
  const columnar::ValueBytes runs(*run_ids);
  const columnar::ValueBytes sources(*locations);
  const auto numbers =
      std::static_pointer_cast<arrow::Int64Array>(columnar::Plain(batch.columns[2]));
  roaring::Roaring64Map* set = nullptr;
  for (int32_t i = 0; i < batch.rows; ++i) {
    if (i == 0 || runs[i] != runs[i - 1] || sources[i] != sources[i - 1]) {
      set = &found.rows[{std::string(runs[i]), std::string(sources[i])}];
    }
    const auto number = static_cast<uint64_t>(numbers->Value(i));
    if (set->addChecked(number)) continue;
    found.repeats[{std::string(runs[i]), std::string(sources[i])}].push_back(number);
  }
}

}  // namespace

Quarantine ReadQuarantine(FileSystem& fs, const sink::Destination& destination) {
  if (destination.connector->open_log(fs, destination)->OldestCommit() == 0) return {};
  const std::string root = destination.Root();
  const auto stored = source::OpenIfTable(fs, {root}, /*warehouse=*/"");
  Quarantine found{.columns = stored ? stored->columns() : std::vector<std::string>()};
  const std::vector<std::string> wanted = {"_run_id", "_source", "_row"};
  for (const std::string& name : wanted) {
    if (std::ranges::contains(found.columns, name)) continue;
    throw Error(codes::kCorrupt, fmt::format("{} has no column {}", root, name));
  }
  const std::unique_ptr<source::Scan> scan = stored->StartScan(wanted);
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch); batch = {}) AddQuarantinedRows(batch, found);
  return found;
}

}  // namespace lakepact::app
