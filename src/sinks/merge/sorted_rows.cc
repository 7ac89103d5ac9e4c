#include "sinks/merge/sorted_rows.h"

#include <arrow/record_batch.h>
#include <utility>

#include "formats/datafile/partitioner.h"

namespace lakepact::sink {

table::Conformer LenientConformer(std::vector<DataField> given, std::vector<DataField> stored) {
  for (DataField& field : stored) field.type.nullable = true;
  return {std::move(given), std::move(stored)};
}

SortedRows::SortedRows(lsm::RowOrder order, int64_t memory_limit)
    : sorter_(std::move(order), memory_limit),
      chunker_(memory_limit, [this](arrow::RecordBatchVector chunk) {
        sorter_.Add("", datafile::Join(std::move(chunk)), {});
      }) {}

lsm::RunStream SortedRows::Read(std::optional<int> drop_retractions) {
  chunker_.Flush();
  if (sorter_.places().empty()) return [] { return BatchPtr(); };
  return sorter_.Read({}, drop_retractions);
}

}  // namespace lakepact::sink
