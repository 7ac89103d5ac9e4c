#pragma once

// Finds the partition of each row before it is written, and counts the rows in each.

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "run/pass/added_columns.h"
#include "run/pass/job.h"
#include "schemas/table/schema.h"

namespace lakepact::pipeline {

/// The rows of one batch that lie in one partition.
struct PartitionGroup {
  std::vector<Datum> values;
  columnar::Rows rows;
};

/// `sources` has an array of `rows` values for the source of each of the schema's `partitions`.
std::vector<PartitionGroup> GroupRows(const std::vector<columnar::ArrayPtr>& sources,
                                      const table::Schema& schema, int64_t rows);

/// Groups the rows of a job, rejected ones too, as its table would. Thread-safe.
class PartitionGrouper {
 public:
  /// `job` outlives it. The last three arguments are those of the job's `RowSink`.
  PartitionGrouper(const Job& job, const table::Schema& schema,
                   const std::vector<AddedColumn>& added, const std::string& run_id,
                   const sink::Moment& now);

  /// A row whose partition cannot be told, such as a malformed one, is in no group. Nor is one
  /// whose partition value is withheld.
  std::vector<PartitionGroup> Group(const cast::Batch& batch, const Verdict& verdict) const;

  std::span<const cast::FieldRef> stored_fields() const { return job_->stored_fields(); }

 private:
  struct Column {
    /// One of these gives its values; neither does if the target fills it.
    const cast::FieldRef* field = nullptr;
    std::optional<AddedValues> added;
    DataType type;
  };

  const Job* job_;
  table::Schema schema_;
  std::vector<Column> columns_;
};

struct PartitionCount {
  std::string name;
  std::string digest;
  int64_t accepted = 0;
  int64_t rejected = 0;
  /// The inputs that have rows here, written or not.
  std::set<int> inputs;
};

/// By `datafile::PartitionKey`.
using PartitionCounts = std::map<std::string, PartitionCount>;

void MergeCounts(const PartitionCounts& from, PartitionCounts& into);

/// Thread-safe.
class PartitionTally {
 public:
  explicit PartitionTally(const table::Schema& schema) : columns_(schema.PartitionFields()) {}

  void Add(std::span<const Datum> values, int input, int64_t accepted, int64_t rejected);
  /// Counts the rows of `group`, of which those in `rejected` fail the contract.
  void Add(const PartitionGroup& group, int input, const columnar::Rows& rejected);

  /// Once no thread is adding.
  const PartitionCounts& counts() const { return counts_; }

 private:
  std::vector<DataField> columns_;
  std::mutex mutex_;
  PartitionCounts counts_;
};

}  // namespace lakepact::pipeline
