#pragma once

#include <map>
#include <string>
#include <vector>

#include "schemas/table/periods.h"
#include "schemas/table/types.h"

namespace lakepact::table {

/// What a sink holds, whatever its format.
struct Schema {
  std::vector<DataField> fields;
  std::vector<std::string> partition_keys;
  std::vector<std::string> primary_keys;
  std::map<std::string, std::string> options;
  /// The ids of its fields stay the same from commit to commit, also through a rename.
  bool keeps_ids = false;
  /// For each of `partition_keys`, what decides its values.
  PartitionColumns partitions;

  /// In the order of `partition_keys`.
  std::vector<DataField> PartitionFields() const {
    std::vector<DataField> columns;
    columns.reserve(partition_keys.size());
    for (const std::string& key : partition_keys) {
      columns.push_back(fields[FindField(fields, key).value()]);
    }
    return columns;
  }
};

}  // namespace lakepact::table
