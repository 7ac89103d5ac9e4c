#pragma once

#include <arrow/type_fwd.h>
#include <functional>
#include <memory>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/paimon/data/data_files.h"
#include "lake/rows/merge.h"

namespace lakepact::lsm {

/// Files that are read one after another.
struct FileChain {
  std::vector<const paimon::ManifestEntry*> files;
  /// How to read the file at an index. It must leave no rows out.
  std::function<paimon::FileReadOptions(size_t index)> options;
  /// If set, makes the stream's batches from those of the file at an index.
  std::function<std::shared_ptr<arrow::RecordBatch>(size_t index, const datafile::Batch&)> convert;
};

/// Keeps a file open only until its last batch is read, so that many small ones can be merged.
/// Throws Error with kCorrupt for a file that has not as many rows as its entry says.
RunStream ReadChain(paimon::DataFiles data, FileChain chain);

}  // namespace lakepact::lsm
