#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "formats/datafile/writer.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/partition_spec.h"
#include "lake/paimon/table/row_note.h"
#include "support/base/ids.h"

namespace lakepact::table {

/// New data files of an append table. Destroying it removes them, unless they are kept.
class AppendFiles {
 public:
  /// `binding` must outlive it.
  AppendFiles(const Binding& binding, const WriteOptions& options);
  AppendFiles(const AppendFiles&) = delete;
  AppendFiles& operator=(const AppendFiles&) = delete;
  ~AppendFiles();

  /// Thread-safe. Takes batches as `Writer::Add` does.
  void Add(const arrow::RecordBatch& batch, const BatchRole& role = {});
  /// Makes the files durable.
  void Finish();
  /// Adds the finished files, which have no sequence numbers yet.
  paimon::CommitRequest Request(bool overwrite) const;
  /// Which input gave the finished files each of their rows, and which columns it lacked.
  Deliveries FindDeliveries() const;

  void KeepFiles(bool keep) { keep_files_ = keep; }

 private:
  datafile::WriterOptions FileOptions(int64_t memory_limit);
  std::string NewPath(const std::vector<Datum>& partition);

  const Binding& binding_;
  bool marks_absent_;
  PartitionScope scope_;
  std::string uuid_ = NewUuid();
  std::mutex mutex_;
  /// Every name given out, since a file whose close failed may exist all the same.
  std::vector<std::string> paths_;
  std::unique_ptr<datafile::PartitionedWriter> writer_;
  std::vector<datafile::WrittenFile> files_;
  bool keep_files_ = false;
};

}  // namespace lakepact::table
