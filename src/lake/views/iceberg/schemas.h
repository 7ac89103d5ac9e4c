#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// The columns with the ids that their Parquet files have. Throws Error with kUnsupported for a
/// type that Iceberg readers would misread.
std::vector<iceberg::Field> ToIcebergFields(std::span<const DataField> fields);

/// Every schema of a Paimon table, in both forms.
class Schemas {
 public:
  /// Throws Error with kUnsupported if `latest` cannot be published.
  Schemas(const paimon::Store& store, const paimon::TableSchema& latest);

  const paimon::TableSchema& first() const { return versions_.front().stored; }
  const paimon::TableSchema& latest() const { return versions_.back().stored; }
  const iceberg::Schema& current() const { return versions_.back().published; }
  const iceberg::PartitionSpec& spec() const { return spec_; }

  /// The schema that a data file names. Throws Error with kUnsupported if a column's type has
  /// changed since in a way that Iceberg cannot follow.
  const paimon::TableSchema& OfFile(int64_t schema_id) const;
  /// Whether `OfFile` accepts every schema.
  bool all_readable() const;

  /// Sets the schemas, the partition spec and their counters.
  void Describe(iceberg::TableMetadata& metadata) const;

 private:
  struct Version {
    paimon::TableSchema stored;
    /// Of an earlier schema, the columns that Iceberg has a type for.
    iceberg::Schema published;
    /// Why files of this schema cannot be read as the current one; empty if they can.
    std::string conflict;
  };
  std::vector<Version> versions_;
  iceberg::PartitionSpec spec_;
};

}  // namespace lakepact::publish
