#include "lake/paimon/table/partition_rows.h"

#include "formats/datafile/partitioner.h"

namespace lakepact::table {

std::map<std::string, int64_t> RowsAddedBy(const paimon::CommitRequest& request,
                                           const paimon::DataPaths& paths) {
  std::map<std::string, int64_t> rows;
  for (const paimon::ManifestEntry& entry : request.added) {
    const std::vector<Datum> partition =
        paimon::DeserializeRow(entry.partition, paths.partition_types());
    rows[datafile::PartitionKey(partition)] +=
        entry.file.row_count - entry.file.delete_row_count.value_or(0);
  }
  return rows;
}

}  // namespace lakepact::table
