#include <fmt/format.h>
#include <algorithm>
#include <memory>

#include "lake/iceberg/delete_lists.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/codec.h"

namespace lakepact::iceberg {
namespace {

int SpecIdOf(const FileScanTask& group) { return RequireFile(group.file).spec_id; }

bool HasStandIn(const FileScanTask& group) {
  return RequireFile(group.file).file_size_in_bytes == 0 && group.length == 0;
}

FileScanTask WithoutDeletes(FileScanTask task) {
  for (const DeleteList& list : kDeleteLists) (task.*list.files).clear();
  return task;
}

/// An empty group for the spec of `deletes`. The data file's partition means nothing in that spec.
FileScanTask StandInGroup(const DataFile& data, const DataFile& deletes,
                          std::span<const PartitionSpec> specs) {
  const auto spec = std::ranges::find(specs, deletes.spec_id, &PartitionSpec::spec_id);
  if (spec == specs.end()) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{:?} belongs to partition spec {}, which is not among those given",
                            deletes.file_path, deletes.spec_id),
                "pass all the table's specs");
  }
  auto stand_in = std::make_shared<DataFile>();
  stand_in->file_path = data.file_path;
  stand_in->file_format = data.file_format;
  stand_in->spec_id = spec->spec_id;
  stand_in->partition.resize(spec->fields.size());
  return {.file = std::move(stand_in)};
}

void CheckSameTask(const FileScanTask& task, const FileScanTask& group) {
  const std::string& path = RequireFile(group.file).file_path;
  if (path != task.file->file_path) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the groups are for both {:?} and {:?}", task.file->file_path, path));
  }
  if (!HasStandIn(group) && (group.start != task.start || group.length != task.length)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the groups are for different ranges of {:?}", path));
  }
}

}  // namespace

std::vector<FileScanTask> SplitTaskBySpec(const FileScanTask& task,
                                          std::span<const PartitionSpec> specs) {
  const DataFile& data = RequireFile(task.file);
  std::vector<FileScanTask> groups = {WithoutDeletes(task)};
  for (const DeleteList& list : kDeleteLists) {
    for (const DataFilePtr& file : task.*list.files) {
      auto group = std::ranges::find(groups, RequireFile(file).spec_id, SpecIdOf);
      if (group == groups.end()) group = groups.insert(group, StandInGroup(data, *file, specs));
      (*group.*list.files).push_back(file);
    }
  }
  return groups;
}

FileScanTask RejoinTask(std::span<const FileScanTask> groups) {
  const auto own = std::ranges::find_if_not(groups, HasStandIn);
  if (own == groups.end()) {
    throw Error(codes::kInvalidArgument, "none of the groups has the task's data file",
                "pass every group that SplitTaskBySpec made");
  }
  FileScanTask task = WithoutDeletes(*own);
  for (const FileScanTask& group : groups) {
    CheckSameTask(task, group);
    if (std::ranges::count(groups, SpecIdOf(group), SpecIdOf) > 1) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("two groups for {:?} have the partition spec {}",
                              task.file->file_path, SpecIdOf(group)));
    }
    for (const DeleteList& list : kDeleteLists) {
      std::ranges::copy(group.*list.files, std::back_inserter(task.*list.files));
    }
  }
  return task;
}

}  // namespace lakepact::iceberg
