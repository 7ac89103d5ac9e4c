#pragma once

// Strategies that keep what a plain merge would lose.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "contract/execution.h"
#include "sinks/target/target.h"

namespace lakepact::target {

/// A slowly changing dimension of type 2. The target's key is `key` and the start of a version.
struct Dimension {
  std::vector<std::string> key;
  /// `track_columns` lists every column that is compared.
  contract::Scd2 settings;
  /// Dates a row that has no date of its own; empty for the time of the commit.
  std::string default_time;
  /// Of the rows that one input has for a key, only the newest counts.
  bool newest_only = false;
  std::optional<contract::UnknownMember> unknown_member;
  /// How many of the given columns come from the input. The run fills those after them.
  size_t input_columns = 0;
};

/// A merge in which a delete marks its row. An empty name is no column.
struct SoftDeletes {
  std::string flag_column;
  std::string flag_value;
  std::string time_column;
  std::string reason_column;
  /// As in `Dimension`.
  size_t input_columns = 0;
};

/// `Add` takes the columns `given`. `target` must outlive the write.
std::unique_ptr<table::Write> BeginVersions(Target& target,
                                            const std::vector<paimon::DataField>& given,
                                            const Dimension& dimension,
                                            const table::WriteOptions& options);

/// The same. The marking columns are among those `given`, with the values of a live row.
std::unique_ptr<table::Write> BeginSoftDeletes(Target& target,
                                               const std::vector<paimon::DataField>& given,
                                               const SoftDeletes& marks,
                                               const table::WriteOptions& options);

}  // namespace lakepact::target
