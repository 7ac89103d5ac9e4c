#include <algorithm>
#include <functional>

#include "lakepact/iceberg/scan.h"

namespace lakepact::iceberg {
namespace {

/// Keeps a wrong file size from making tasks without end.
constexpr int64_t kMaxEvenPieces = 1024;

bool HasUsableOffsets(const DataFile& file) {
  if (!file.split_offsets || file.split_offsets->empty()) return false;
  const std::vector<int64_t>& offsets = *file.split_offsets;
  return offsets.front() >= 0 && offsets.back() < file.file_size_in_bytes &&
         std::ranges::adjacent_find(offsets, std::greater_equal()) == offsets.end();
}

/// Where each piece starts.
std::vector<int64_t> Starts(const DataFile& file, int64_t split_size) {
  const int64_t size = file.file_size_in_bytes;
  std::vector<int64_t> starts = {0};
  if (HasUsableOffsets(file)) {
    const std::vector<int64_t>& offsets = *file.split_offsets;
    for (size_t i = 1; i < offsets.size(); ++i) {
      const int64_t end = i + 1 < offsets.size() ? offsets[i + 1] : size;
      if (end - starts.back() > split_size) starts.push_back(offsets[i]);
    }
  } else {
    const int64_t step = std::max(split_size, (size - 1) / kMaxEvenPieces + 1);
    while (size - starts.back() > step) starts.push_back(starts.back() + step);
  }
  return starts;
}

}  // namespace

std::vector<FileScanTask> SplitTask(const FileScanTask& task, int64_t split_size) {
  const int64_t size = task.file->file_size_in_bytes;
  if (split_size <= 0 || size <= split_size || task.start != 0 || task.length != size)
    return {task};
  const std::vector<int64_t> starts = Starts(*task.file, split_size);
  std::vector<FileScanTask> pieces(starts.size(), task);
  for (size_t i = 0; i < starts.size(); ++i) {
    pieces[i].start = starts[i];
    pieces[i].length = (i + 1 < starts.size() ? starts[i + 1] : size) - starts[i];
  }
  return pieces;
}

}  // namespace lakepact::iceberg
