#pragma once

#include <string>
#include <vector>

#include "formats/format.h"
#include "lake/write/writer.h"
#include "lakepact/file_system.h"
#include "schemas/table/schema.h"
#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// How a target's rows lie in files: one file, or a folder of `data*` files, below a Hive-style
/// folder for each partition column. Only the folders hold those columns.
class FileSet {
 public:
  struct File {
    /// Below the target's path; both are empty for a target that is one file.
    std::string folder;
    std::string name;
    /// Otherwise it is a hidden file, or a marker such as `_SUCCESS`.
    bool is_data = true;

    std::string Relative() const { return folder.empty() ? name : folder + "/" + name; }
  };

  /// `fs` and `schema` must outlive it. Throws Error with kUnsupported for what the format cannot
  /// hold.
  FileSet(FileSystem& fs, std::string path, formats::Format format, bool is_one_file,
          const table::Schema& schema, bool guards_formulas = false);

  bool is_one_file() const { return is_one_file_; }
  const std::vector<int>& partition_columns() const { return partition_columns_; }
  std::string PathOf(const File& file) const;

  /// Throws Error with kInvalidArgument for anything there that is not the target's.
  std::vector<File> List() const;

  /// The folder of the first of `rows`.
  std::string FolderOf(const arrow::RecordBatch& rows) const;
  /// The value of each partition column, as a column of one row.
  std::vector<ArrayPtr> PartitionOf(const File& file) const;

  /// Batches have the schema's columns, and then perhaps others.
  void Read(const File& file, const table::Consumer& consume) const;
  void Write(const std::string& path, const lsm::RunStream& rows) const;
  /// Of a file that `Write` has written.
  int64_t SizeOf(const std::string& path) const { return fs_.Stat(path).value().size; }

 private:
  void ListFolder(const std::string& folder, size_t depth, std::vector<File>& files) const;

  FileSystem& fs_;
  std::string path_;
  formats::Format format_;
  bool is_one_file_;
  bool guards_formulas_;
  const table::Schema& schema_;
  std::vector<int> partition_columns_;
};

}  // namespace lakepact::sink
