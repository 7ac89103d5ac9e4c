#include "run/pass/foreseen_write.h"

#include <fmt/format.h>
#include <utility>

namespace lakepact::pipeline {
namespace {

int64_t CountAllRows(sink::Sink& sink) {
  int64_t rows = 0;
  for (const auto& [key, partition] : sink.ListPartitions()) rows += sink::CountRows(partition);
  return rows;
}

}  // namespace

table::CommitResult CommitAndDescribe(table::Transaction& write,
                                      const table::CommitOptions& options, sink::Sink& sink,
                                      const sink::Destination& destination,
                                      std::optional<ForeseenWrite>& foreseen) {
  const int64_t rows_before = CountAllRows(sink);
  table::CommitResult result = write.Commit(options);
  if (result.already_committed) return result;
  sink::Effects effects = sink.effects();
  foreseen = {.name = destination.Name(),
              .creates = effects.created,
              .schema_changes = std::move(effects.schema_changes),
              .rows_before = rows_before,
              .rows_after = CountAllRows(sink),
              .files_written = std::move(effects.files_written),
              .files_replaced = std::move(effects.files_replaced)};
  if (destination.is_table()) foreseen->snapshot_id = result.snapshot_id;
  if (!effects.created) return result;
  for (const DataField& field : sink.schema().fields) {
    foreseen->columns.push_back(fmt::format("{} {}", field.name, ToString(field.type)));
  }
  return result;
}

}  // namespace lakepact::pipeline
