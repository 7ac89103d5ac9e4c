#pragma once

// What a target holds now, partition by partition.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lake/paimon/table/table.h"
#include "lakepact/datum.h"
#include "sinks/target/target.h"

namespace lakepact::target {

struct StoredPartition {
  std::vector<Datum> values;
  /// Between them they count the live rows, which may mean reading files. Call each once at most.
  std::vector<std::function<int64_t()>> counters;
};

/// By `datafile::PartitionKey`. A target without partitions has one, unless it is empty.
using StoredPartitions = std::map<std::string, StoredPartition>;

StoredPartitions ListPartitions(const table::Table& table);

/// Of Parquet or CSV files, whose lock the caller holds.
StoredPartitions ListPartitions(const Destination& files, const paimon::TableSchema& schema);

}  // namespace lakepact::target
