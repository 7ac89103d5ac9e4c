#include "lake/iceberg/scan/delete_index.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

#include "formats/avro/encoder.h"
#include "lake/iceberg/scan/ranges.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/bounds.h"

namespace lakepact::iceberg {
namespace {

/// Equal for files of the same spec and partition.
std::string PartitionKey(const DataFile& file) {
  avro::Encoder key;
  key.Long(file.spec_id);
  for (const Datum& value : file.partition) {
    if (key.Present(!IsNull(value))) key.Bytes(IsNan(value) ? "" : SerializeBound(value));
  }
  return key.Take();
}

/// Tests delete files against one data file, whose statistics it decodes at most once.
class Matcher {
 public:
  Matcher(int64_t sequence_number, const StoredStats& stats, FileScanTask& task)
      : sequence_number_(sequence_number), stats_(stats), task_(task) {}

  void Offer(const std::vector<const DeleteFile*>& group) {
    auto next = std::ranges::lower_bound(group, sequence_number_, {}, &DeleteFile::sequence_number);
    for (; next != group.end(); ++next) {
      const DeleteFile& deletes = **next;
      if (deletes.file->content == FileContent::kPositionDeletes) {
        if (task_.deletion_vectors.empty() && MightNameFile(deletes.paths)) {
          task_.position_deletes.push_back(deletes.file);
        }
      } else if (deletes.sequence_number > sequence_number_ && MightShareKeys(deletes)) {
        task_.equality_deletes.push_back(deletes.file);
      }
    }
  }

 private:
  bool MightNameFile(const ValueRange& paths) const {
    const auto* lower = std::get_if<std::string>(&paths.lower);
    const auto* upper = std::get_if<std::string>(&paths.upper);
    const std::string& path = task_.file->file_path;
    return (lower == nullptr || *lower <= path) && (upper == nullptr || path <= *upper);
  }

  bool MightShareKeys(const DeleteFile& deletes) {
    return std::ranges::all_of(deletes.keys, [&](const auto& key) {
      const auto [known, is_new] = ranges_.try_emplace(key.first->id);
      if (is_new) known->second = AllowForNullParents(RangeOf(stats_, *key.first), *task_.file);
      return MightOverlap(known->second, key.second);
    });
  }

  int64_t sequence_number_;
  const StoredStats& stats_;
  FileScanTask& task_;
  std::map<int, ValueRange> ranges_;
};

}  // namespace

DeleteIndex::DeleteIndex(std::vector<DeleteFile> files) : files_(std::move(files)) {
  Group ordered;
  ordered.reserve(files_.size());
  for (const DeleteFile& deletes : files_) ordered.push_back(&deletes);
  std::ranges::stable_sort(ordered, {}, &DeleteFile::sequence_number);
  for (const DeleteFile* deletes : ordered) {
    const auto* path = std::get_if<std::string>(&deletes->paths.lower);
    if (path == nullptr || deletes->paths.lower != deletes->paths.upper) {
      (deletes->global ? global_ : by_partition_[PartitionKey(*deletes->file)]).push_back(deletes);
    } else if (deletes->file->file_format != FileFormat::kPuffin) {
      by_path_[*path].push_back(deletes);
    } else if (const auto [first, is_new] = vectors_.emplace(*path, deletes); !is_new) {
      throw Error(codes::kCorrupt,
                  fmt::format("{} has two deletion vectors, in {} and {}", *path,
                              first->second->file->file_path, deletes->file->file_path));
    }
  }
}

void DeleteIndex::Attach(int64_t sequence_number, const StoredStats& stats,
                         FileScanTask& task) const {
  const std::string& path = task.file->file_path;
  if (const auto found = vectors_.find(path);
      found != vectors_.end() && found->second->sequence_number >= sequence_number) {
    task.deletion_vectors.push_back(found->second->file);
  }
  Matcher matcher(sequence_number, stats, task);
  matcher.Offer(global_);
  if (!by_partition_.empty()) {
    const auto found = by_partition_.find(PartitionKey(*task.file));
    if (found != by_partition_.end()) matcher.Offer(found->second);
  }
  if (const auto found = by_path_.find(path); found != by_path_.end()) matcher.Offer(found->second);
}

}  // namespace lakepact::iceberg
