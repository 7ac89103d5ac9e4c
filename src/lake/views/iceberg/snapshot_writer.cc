#include "lake/views/iceberg/snapshot_writer.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "lake/views/iceberg/delete_vectors.h"
#include "lake/views/iceberg/ownership.h"
#include "support/base/parallel.h"
#include "support/base/text.h"

namespace lakepact::publish {
namespace {

using iceberg::ManifestContent;
using iceberg::ManifestFile;
using paimon::ManifestEntry;

int64_t Total(const iceberg::Snapshot* snapshot, const std::string& key) {
  if (snapshot == nullptr || !snapshot->summary.contains(key)) return 0;
  return ParseInt64(snapshot->summary.at(key)).value_or(0);
}

FileChange NetChange(const Source& source, const paimon::Snapshot& commit) {
  // A file that only changes its level is deleted and added again.
  std::vector<ManifestEntry> delta = source.store.DeltaEntries(commit);
  std::erase_if(delta, [&](const ManifestEntry& entry) { return !source.rule.Shows(entry); });
  std::vector<std::string> paths;
  std::unordered_map<std::string, int> net;
  for (const ManifestEntry& entry : delta) {
    net[paths.emplace_back(source.files.Path(entry))] +=
        entry.kind == paimon::FileKind::kAdd ? 1 : -1;
  }
  FileChange change;
  for (size_t i = 0; i < delta.size(); ++i) {
    const int count = std::exchange(net[paths[i]], 0);
    if (count != 0) (count > 0 ? change.added : change.removed).push_back(std::move(delta[i]));
  }
  return change;
}

/// Adds the rows of `old` to a `vector` that joins them, and says whether the result differs from
/// `old`, which may be null.
bool Complete(FileSystem& fs, DeleteVector& vector, const iceberg::DataFile* old) {
  if (old == nullptr) return !vector.rows.isEmpty();
  if (vector.joins) vector.rows |= ReadDeleteFile(fs, *old);
  if (std::cmp_not_equal(vector.rows.cardinality(), old->record_count)) return true;
  return !vector.joins && vector.rows != ReadDeleteFile(fs, *old);
}

class SnapshotWriter {
 public:
  SnapshotWriter(const Source& source, const paimon::Snapshot& commit, const Numbers& numbers,
                 std::vector<std::string>& created)
      : source_(source),
        fs_(source.folder.fs()),
        commit_(commit),
        numbers_(numbers),
        created_(created),
        data_(source, numbers, ManifestContent::kData, created),
        deletes_(source, numbers, ManifestContent::kDeletes, created) {}

  iceberg::Snapshot Write(const iceberg::Snapshot* parent) {
    iceberg::Snapshot snapshot{.snapshot_id = commit_.id,
                               .sequence_number = numbers_.sequence_number,
                               .timestamp_ms = commit_.time_millis,
                               .schema_id = static_cast<int>(commit_.schema_id),
                               .first_row_id = numbers_.first_row_id};
    std::vector<ManifestFile> inherited;
    if (parent != nullptr) {
      snapshot.parent_snapshot_id = parent->snapshot_id;
      snapshot.timestamp_ms = std::max(snapshot.timestamp_ms, parent->timestamp_ms);
      inherited = iceberg::ReadManifestList(fs_, parent->manifest_list);
      before_ = ListDeleteFiles(fs_, inherited);
      const FileChange change = NetChange(source_, commit_);
      // A purge ends with a compaction of manifests alone.
      if (commit_.commit_kind == paimon::CommitKind::kCompact && change.removed.empty()) {
        data_.ForgetRemoved();
        deletes_.ForgetRemoved();
      }
      ApplyFiles(change);
      ApplyVectors(ChangedVectors(source_, commit_, change, before_));
    } else {
      const FileChange all{.added = source_.ShownFiles(commit_)};
      ApplyFiles(all);
      ApplyVectors(AllVectors(source_, commit_, all.added));
    }
    snapshot.manifest_list = WriteList(inherited, snapshot.parent_snapshot_id);
    if (snapshot.first_row_id) snapshot.added_rows = data_.added().rows;
    snapshot.summary = Summary(parent);
    Stamp(snapshot, commit_, source_.rule.name());
    return snapshot;
  }

 private:
  void ApplyFiles(const FileChange& change) {
    for (const ManifestEntry& entry : change.added) {
      data_.Add(source_.files.Convert(entry));
      changed_partitions_.insert(entry.partition);
    }
    for (const ManifestEntry& entry : change.removed) {
      data_.Remove(entry);
      if (before_.contains(entry.file.file_name)) deletes_.Remove(entry);
      changed_partitions_.insert(entry.partition);
    }
  }

  void ApplyVectors(std::vector<DeleteVector> vectors) {
    struct Outcome {
      bool retires = false;
      std::optional<iceberg::DataFile> written;
    };
    std::vector<Outcome> outcomes(vectors.size());
    const auto write = [&](size_t i) {
      DeleteVector& vector = vectors[i];
      const auto old = before_.find(vector.file.file.file_name);
      if (!Complete(fs_, vector, old == before_.end() ? nullptr : &old->second)) return;
      outcomes[i].retires = old != before_.end();
      if (vector.rows.isEmpty()) return;
      outcomes[i].written = WriteDeleteFile(fs_, source_.folder.NewDeleteStem(numbers_.generation),
                                            source_.options.format_version,
                                            source_.files.Path(vector.file), vector.rows);
      vector.rows.clear();
    };
    // More threads than cores, since each also waits for its file to be durable.
    ParallelFor(vectors.size(), write, 4 * CoreCount());

    for (size_t i = 0; i < vectors.size(); ++i) {
      auto& [retires, written] = outcomes[i];
      const ManifestEntry& file = vectors[i].file;
      if (retires || written) changed_partitions_.insert(file.partition);
      if (retires) deletes_.Remove(file);
      if (!written) continue;
      created_.push_back(written->file_path);
      written->partition = source_.files.Partition(file);
      deletes_.Add(*std::move(written));
    }
  }

  std::string WriteList(std::span<const ManifestFile> inherited, std::optional<int64_t> parent_id) {
    std::vector<ManifestFile> manifests = data_.Finish(inherited);
    std::ranges::move(deletes_.Finish(inherited), std::back_inserter(manifests));
    created_.push_back(source_.folder.NewListUri(numbers_.generation));
    iceberg::WriteManifestList(fs_, created_.back(), manifests,
                               {.format_version = source_.options.format_version,
                                .snapshot_id = commit_.id,
                                .parent_snapshot_id = parent_id,
                                .sequence_number = numbers_.sequence_number,
                                .first_row_id = numbers_.first_row_id,
                                .compression = source_.options.compression,
                                .legacy_names = source_.options.legacy_names});
    return created_.back();
  }

  const char* Operation(const iceberg::Snapshot* parent) const {
    if (data_.removed().files + deletes_.added().files + deletes_.removed().files == 0) {
      return "append";
    }
    const bool compacts = parent != nullptr && commit_.commit_kind == paimon::CommitKind::kCompact;
    return compacts && source_.rule.compaction_keeps_rows() ? "replace" : "overwrite";
  }

  std::map<std::string, std::string> Summary(const iceberg::Snapshot* parent) const {
    std::map<std::string, std::string> summary = {
        {"operation", Operation(parent)},
        {"changed-partition-count", std::to_string(changed_partitions_.size())},
        {"total-equality-deletes", "0"}};
    const auto count = [&](const std::string& noun, const char* verb, int64_t added,
                           int64_t removed) {
      if (added > 0) summary["added-" + noun] = std::to_string(added);
      if (removed > 0) summary[verb + noun] = std::to_string(removed);
      const std::string total = "total-" + noun;
      summary[total] = std::to_string(Total(parent, total) + added - removed);
    };
    count("data-files", "deleted-", data_.added().files, data_.removed().files);
    count("records", "deleted-", data_.added().rows, data_.removed().rows);
    count("delete-files", "removed-", deletes_.added().files, deletes_.removed().files);
    count("position-deletes", "removed-", deletes_.added().rows, deletes_.removed().rows);
    count("files-size", "removed-", data_.added().bytes + deletes_.added().bytes,
          data_.removed().bytes + deletes_.removed().bytes);
    return summary;
  }

  const Source& source_;
  FileSystem& fs_;
  const paimon::Snapshot& commit_;
  const Numbers& numbers_;
  std::vector<std::string>& created_;
  ManifestEditor data_;
  ManifestEditor deletes_;
  DeleteFiles before_;
  std::set<std::string> changed_partitions_;
};

}  // namespace

iceberg::Snapshot WriteSnapshot(const Source& source, const paimon::Snapshot& commit,
                                const iceberg::Snapshot* parent, const Numbers& numbers,
                                std::vector<std::string>& created) {
  return SnapshotWriter(source, commit, numbers, created).Write(parent);
}

}  // namespace lakepact::publish
