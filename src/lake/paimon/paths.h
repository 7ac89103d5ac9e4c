#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/manifest.h"
#include "lakepact/datum.h"
#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

/// `<warehouse>/<database>.db/<table>`. Throws Error with kInvalidArgument for a name that would
/// leave the warehouse, or that Paimon could not open.
std::string TableRoot(std::string_view warehouse, std::string_view database,
                      std::string_view table);

/// The folder name that stands for a null or blank partition value.
std::string DefaultPartitionName(const Options& options);

/// Says where a table's data files lie. Manifests hold bare file names, so every reader must spell
/// a partition's folder as Java does. Thread-safe.
class DataPaths {
 public:
  /// Throws Error with kUnsupported for a partition column whose values have no such spelling
  /// here, and with kInvalidArgument for a bad option.
  DataPaths(std::string_view root, const TableSchema& schema);

  const std::vector<DataType>& partition_types() const { return types_; }

  /// `k1=v1/k2=v2`; empty for an unpartitioned table.
  std::string PartitionPath(std::span<const Datum> partition) const;

  std::string BucketDirectory(std::span<const Datum> partition, int bucket) const;

  /// Under `root`, or else the entry's external path.
  std::string FilePath(const ManifestEntry& entry) const;

 private:
  std::string data_root_;
  std::vector<std::string> names_;
  std::vector<DataType> types_;
  std::string default_name_;
  bool legacy_names_;
};

}  // namespace lakepact::paimon
