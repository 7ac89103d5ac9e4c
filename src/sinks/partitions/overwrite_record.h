#pragma once

// What a run's record keeps of the partitions that it replaced. It holds digests, never values.

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lakepact/datum.h"
#include "schemas/table/types.h"

namespace lakepact::sink {

/// `columns` are the table's partition columns.
std::string DigestPartition(std::span<const Datum> values, std::span<const DataField> columns);

struct OverwriteRecord {
  /// Nullopt unless these are the properties of an overwrite. Throws Error with kCorrupt.
  static std::optional<OverwriteRecord> Find(const std::map<std::string, std::string>& properties);
  /// The same, from the value of `kOverwriteProperty`, which is empty for any other run.
  static std::optional<OverwriteRecord> Parse(const std::string& text);
  void AddTo(std::map<std::string, std::string>& properties) const;

  bool Replaced(std::vector<Datum> values, std::span<const DataField> columns) const;

  std::set<std::string> partitions;
  /// The partition columns in which any value was replaced. The digests have null for them.
  std::vector<size_t> open_columns;
  /// By location, the partitions that each file has rows in, accepted or not.
  std::map<std::string, std::set<std::string>> files;
};

}  // namespace lakepact::sink
