#include "lake/views/retention.h"

#include <algorithm>

#include "support/io/path.h"

namespace lakepact::publish {

std::optional<int64_t> OldestNeededSnapshot(FileSystem& fs, const std::string& table_path) {
  const paimon::Store store(fs, io::Absolute(table_path));
  std::optional<int64_t> oldest;
  for (const View* view : AllViews()) {
    if (const std::optional<ViewState> state = view->State(store)) {
      oldest = std::min(state->snapshot_id, oldest.value_or(state->snapshot_id));
    }
  }
  return oldest;
}

std::set<std::string> DataFilesInView(FileSystem& fs, const std::string& table_path) {
  const paimon::Store store(fs, io::Absolute(table_path));
  std::set<std::string> names;
  for (const View* view : AllViews()) names.merge(view->DataFileNames(store));
  return names;
}

std::set<int64_t> SnapshotsWithEmptiedPartitions(FileSystem& fs, const std::string& table_path,
                                                 const FileFilter& counts) {
  const paimon::Store store(fs, io::Absolute(table_path));
  std::set<int64_t> ids;
  for (const View* view : AllViews())
    ids.merge(view->SnapshotsWithEmptiedPartitions(store, counts));
  return ids;
}

void ExpireView(FileSystem& fs, const std::string& table_path, int64_t first_kept) {
  const paimon::Store store(fs, io::Absolute(table_path));
  for (const View* view : AllViews()) {
    view->Publish(store, {.first_kept = first_kept, .erases = true});
  }
}

void DropFromViews(FileSystem& fs, const std::string& table_path, int64_t first_kept) {
  const paimon::Store store(fs, io::Absolute(table_path));
  for (const View* view : AllViews()) view->Publish(store, {.first_kept = first_kept});
}

}  // namespace lakepact::publish
