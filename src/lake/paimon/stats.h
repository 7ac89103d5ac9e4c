#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/manifest.h"
#include "lakepact/datum.h"
#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

/// A null bound is unknown. The bounds of text may be truncated, and still enclose every value.
struct ColumnStats {
  Datum min;
  Datum max;
  std::optional<int64_t> null_count;
  friend bool operator==(const ColumnStats&, const ColumnStats&) = default;
};

/// One per top-level field of `schema`, which is the schema that `file.schema_id` names. Throws
/// Error with kCorrupt.
std::vector<ColumnStats> ReadValueStats(const DataFileMeta& file, const TableSchema& schema);

/// Stores statistics as a table's options ask.
class StatsWriter {
 public:
  /// Throws Error with kInvalidArgument for a bad statistics option.
  explicit StatsWriter(const TableSchema& schema);

  /// Sets `value_stats` and `value_stats_cols` from the exact statistics of each top-level field.
  void Write(std::vector<ColumnStats> columns, DataFileMeta& file) const;

 private:
  struct Mode {
    bool counts = true;
    bool bounds = true;
    /// The code points kept of a text bound; 0 keeps all.
    int truncate = 0;
  };
  static Mode ParseMode(const Options& options, const std::string& key, Mode fallback);

  std::vector<DataField> fields_;
  std::vector<Mode> modes_;
  bool dense_;
};

/// `columns` as they are, in their stored form.
SimpleStats EncodeStats(const std::vector<ColumnStats>& columns, std::span<const DataType> types);

/// The reverse of `EncodeStats`. Throws Error with kCorrupt.
std::vector<ColumnStats> DecodeStats(const SimpleStats& stats, std::span<const DataType> types);

}  // namespace lakepact::paimon
