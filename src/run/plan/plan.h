#pragma once

// What one `check` or `run` of one asset will do.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/rules/changes.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/pass/added_columns.h"
#include "run/pass/report.h"
#include "run/plan/input_choice.h"
#include "run/plan/request.h"
#include "sinks/connector.h"
#include "sinks/stored_target.h"
#include "support/base/document.h"

namespace lakepact::app {

enum class LoadMode { kFull, kIncremental, kReplay };

/// The rows in which `column`, as text, has one of `values`. Nullopt stands for null.
struct RowMark {
  std::string column;
  std::vector<std::optional<std::string>> values;
};

/// What runs have added to a stored table that `check` judges.
struct StoredLayout {
  /// The columns that they fill, such as those of lineage.
  std::vector<std::string> filled;
  /// The rows that no rule applies to: the deleted ones, and a dimension's unknown member.
  std::vector<RowMark> left_out;
  /// Set for an scd2 table. The other rows are its history.
  std::optional<RowMark> current;
  /// Transformations made its rows, so a rule may name a column that it never had.
  bool is_transformed = false;
};

/// The flags, the contract and what the target remembers, resolved once, before any source is
/// opened. Nothing changes a plan afterwards: what only the source can tell is in `SliceTraits`.
struct Plan {
  Document document;
  /// As the caller gave it. With `document`, it is enough to make the plan again elsewhere.
  RunRequest given;
  /// The same, with only the sources that are this asset's.
  RunRequest request;
  /// False for `check`.
  bool writes = false;
  /// Set for the `check` of a stored table, which is then both the source and the `target`.
  std::optional<StoredLayout> layout;

  /// As it is written, with the values of its variables.
  contract::Contract contract;
  size_t asset_index = 0;
  /// That asset, with the masks of the flags, and the masks and types that the target remembers.
  contract::Asset asset;
  /// The same as the input must bring it: without the columns that are `filled`.
  contract::Asset input;
  /// Without those of soft deletes, which depend on whether a slice has operations.
  pipeline::FilledColumns filled;

  LoadMode mode = LoadMode::kFull;
  /// A replay may have no locations.
  InputChoice choice;
  /// `asset` as it describes the files of `choice`, and what is wrong with its reader options. Only
  /// a source that decodes files takes notice of either.
  contract::Asset described;
  Diagnostics reader_findings;

  contract::Strategy strategy = contract::Strategy::kAppend;
  /// Empty unless the target has a key, or is to get one.
  std::vector<std::string> primary_keys;
  /// A row of the run replaces the stored row of its key.
  bool writes_by_key = false;
  rules::Changes changes;
  /// The column that the flag or the contract says orders changes.
  std::string order_by;

  /// The rest is for `run`. A `check` has `stored` if it judges a table or keeps its failed rows.
  sink::Destination target;
  sink::Destination quarantine;
  /// What the target remembered when the plan was made.
  std::shared_ptr<const sink::StoredTarget> stored;
  /// The run is an overwrite of a target without partitions.
  bool replaces_all = false;
};

/// Reads no row. Nullopt if there is an error in `findings`; `report` names the contract and the
/// asset as far as they are known. Throws Error for a flag that is wrong, or that does not suit the
/// target.
std::optional<Plan> MakePlan(FileSystem& fs, const Document& document, const RunRequest& request,
                             bool writes, pipeline::Report& report, Diagnostics& findings);

}  // namespace lakepact::app
