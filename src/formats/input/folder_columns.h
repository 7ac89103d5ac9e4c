#pragma once

// Hive-style partitions: a folder named `key=value` is a column of the files under it.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/cursor.h"
#include "formats/input/input.h"

namespace lakepact::source {

struct FolderColumns {
  /// Of the folders in `path`. The deepest of a repeated key counts.
  static FolderColumns Of(std::string_view path);

  /// Adds to `columns` the names that it lacks.
  void AddNamesTo(std::vector<std::string>& columns) const;

  std::vector<std::string> names;
  std::vector<std::optional<std::string>> values;
};

/// `cursor`, with the folders' values wherever `input` has none of its own: in a column that it
/// lacks, and in JSON's missing keys. `input` must outlive the result.
std::unique_ptr<Cursor> WithFolderColumns(std::unique_ptr<Cursor> cursor, FolderColumns folders,
                                          Input& input, const std::vector<std::string>& wanted);

}  // namespace lakepact::source
