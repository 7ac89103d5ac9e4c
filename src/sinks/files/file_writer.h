#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/write/writer.h"
#include "sinks/connector.h"
#include "sinks/files/file_set.h"
#include "sinks/files/file_store.h"
#include "sinks/files/remembered_file.h"

namespace lakepact::sink {

/// An open target of files, whose lock is held.
struct FileTarget {
  FileTarget(FileSystem& fs, const Destination& destination, table::Schema columns,
             const std::function<void()>& on_wait);

  formats::Format format;
  table::Schema schema;
  FileStore store;
  FileSet files;
  RememberedFile remembered;
};

/// The description of a file writer's work, as `Committer::RowsByPartition` gives it.
using StagedRows = std::optional<std::map<std::string, int64_t>>;

/// Builds the target's next content in its store's staging place. `target` must outlive it.
std::unique_ptr<table::Writer> NewFileWriter(FileTarget& target,
                                             const table::WriteOptions& options);

/// As `FileStore::columns`.
std::string DescribeColumns(const std::vector<DataField>& fields);

}  // namespace lakepact::sink
