#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run/notify/datasets.h"
#include "run/pass/report.h"
#include "run/plan/plan.h"
#include "schemas/table/types.h"

namespace lakepact::notify {

/// A column that a column of the target is made from.
struct ColumnSource {
  Dataset dataset;
  std::string column;
  /// OpenLineage's word for how: `IDENTITY`, `TRANSFORMATION`, `AGGREGATION` or `JOIN`.
  std::string_view how;
};

struct TargetColumn {
  DataField field;
  /// It has a mask, or something nested in it has.
  bool is_masked = false;
  std::vector<ColumnSource> sources;
};

/// What is known of a run so far.
struct RunFacts {
  const pipeline::Report& report;
  /// The contract's file, without its folder. It stands for a contract that could not be read.
  std::string contract_file;
  /// As the request names it; empty if it does not.
  std::string requested_table;
  /// A UUID for this attempt, whatever the run's own id.
  std::string attempt;
  /// Null if the run ended before it had one.
  const app::Plan* plan = nullptr;
  bool has_started = false;

  /// These are empty until the source has been opened.
  std::vector<Dataset> inputs;
  int64_t input_files = 0;
  std::optional<int64_t> input_snapshot;
  /// These two are empty until the job has run.
  std::vector<Dataset> links;
  std::vector<TargetColumn> columns;

  /// The codes of the errors that ended it. Their messages may quote data or an address.
  std::vector<std::string> errors;
};

/// `CONTRACT.ASSET`, and then the requested table, which tells two uses of one contract apart.
std::string JobName(const RunFacts& run);

}  // namespace lakepact::notify
