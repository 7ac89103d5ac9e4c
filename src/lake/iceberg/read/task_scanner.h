#pragma once

// `TaskReader` for callers that use Arrow's C++ classes. Throws as `datafile::Reader` does.

#include <arrow/type_fwd.h>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/iceberg/read/columns.h"
#include "lake/iceberg/read/delete_loader.h"
#include "lakepact/iceberg/task_reader.h"

namespace lakepact::iceberg {

class TaskFinisher;

/// An open task. Thread-safe, so each thread can read a group of its own. Its streams may outlive
/// it and the scanner.
class TaskRows {
 public:
  TaskRows(datafile::Reader file, std::shared_ptr<const TaskFinisher> finisher)
      : file_(std::move(file)), finisher_(std::move(finisher)) {}

  size_t group_count() const { return file_.group_count(); }
  std::unique_ptr<datafile::BatchStream> ReadGroup(size_t index) const;
  std::unique_ptr<datafile::BatchStream> ReadAll() const;

 private:
  datafile::Reader file_;
  std::shared_ptr<const TaskFinisher> finisher_;
};

/// Thread-safe.
class TaskScanner {
 public:
  /// `keep_dictionaries` is that of `datafile::ReadOptions`.
  TaskScanner(FileSystem& fs, const TableMetadata& table, const ReadOptions& options,
              bool keep_dictionaries = false);

  /// The projection, then the metadata columns.
  const std::shared_ptr<arrow::Schema>& schema() const { return common_.schema; }

  /// Reads the data file's footer and the task's delete files.
  TaskRows Open(const FileScanTask& task) const;

 private:
  std::map<int, Datum> Constants(const DataFile& file) const;

  FileSystem& fs_;
  std::vector<PartitionSpec> specs_;
  std::vector<LoneField> filter_fields_;
  bool filter_rows_;
  /// What the options of every data file start from.
  datafile::ReadOptions common_;
  DeleteLoader deletes_;
};

}  // namespace lakepact::iceberg
