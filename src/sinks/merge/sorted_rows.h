#pragma once

// Conforms and sorts the rows that a merge works on.

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/rows/conform.h"
#include "lake/rows/sorter.h"
#include "sinks/rows.h"

namespace lakepact::sink {

/// As `table::Conformer`, but any column may be null, as in a row that deletes its key.
table::Conformer LenientConformer(std::vector<DataField> given, std::vector<DataField> stored);

/// Rows that come in any order and leave sorted, the newest of each key, in bounded memory.
class SortedRows {
 public:
  SortedRows(lsm::RowOrder order, int64_t memory_limit);

  /// Thread-safe.
  void Add(const BatchPtr& rows) { chunker_.Add(rows); }
  /// May be repeated. `drop_retractions` is as in `lsm::MergeOptions`.
  lsm::RunStream Read(std::optional<int> drop_retractions = std::nullopt);

 private:
  table::Sorter sorter_;
  table::Chunker chunker_;
};

}  // namespace lakepact::sink
