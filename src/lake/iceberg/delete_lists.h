#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "lakepact/iceberg/scan_task.h"

namespace lakepact::iceberg {

struct DeleteList {
  std::vector<DataFilePtr> FileScanTask::* files;
  FileContent content;
  bool is_puffin;
  std::string_view noun;
};

/// A task's lists of delete files, in wire order.
inline constexpr std::array<DeleteList, 3> kDeleteLists = {{
    {&FileScanTask::position_deletes, FileContent::kPositionDeletes, false,
     "a position delete file"},
    {&FileScanTask::equality_deletes, FileContent::kEqualityDeletes, false,
     "an equality delete file"},
    {&FileScanTask::deletion_vectors, FileContent::kPositionDeletes, true, "a deletion vector"},
}};

/// Throws Error with kInvalidArgument for null.
const DataFile& RequireFile(const DataFilePtr& file);

}  // namespace lakepact::iceberg
