#pragma once

#include <map>
#include <string>

#include "schemas/table/partitions.h"
#include "schemas/table/schema.h"

namespace lakepact::table {

/// Reads partition values as a user types them; the table's default partition name means null.
/// Throws Error with kInvalidArgument.
PartitionPattern ParsePartitionSpec(const std::map<std::string, std::string>& spec,
                                    const Schema& schema);

/// The partitions that a write may touch.
class PartitionScope {
 public:
  /// `spec` is as in `WriteOptions`. Throws as `ParsePartitionSpec` does.
  PartitionScope(const std::map<std::string, std::string>& spec, const Schema& schema);

  /// Throws Error with kInvalidArgument if `partition` lies outside it.
  void Require(std::span<const Datum> partition) const;
  /// The user named partitions, and this is one of them.
  bool Names(std::span<const Datum> partition) const;
  /// What an overwrite that wrote to these partitions replaces.
  std::vector<PartitionPattern> Replaced(const std::vector<std::vector<Datum>>& written) const;

 private:
  std::map<std::string, std::string> spec_;
  PartitionPattern pattern_;
};

}  // namespace lakepact::table
