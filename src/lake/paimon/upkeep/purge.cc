#include "lake/paimon/upkeep/purge.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <roaring/roaring64map.hh>

#include "lake/paimon/commit.h"
#include "lake/paimon/manifest_writer.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep/erase_keys.h"
#include "lake/paimon/upkeep/stale_hashes.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/views/publish.h"
#include "lake/views/retention.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::upkeep {

class Purge::Impl {
 public:
  Impl(const paimon::Store& store, const paimon::TableSchema& schema,
       const table::RowSelection& selection, std::span<const int> tested)
      : store_(store),
        schema_(schema),
        data_(store, schema),
        traces_(data_, selection),
        hashes_(data_) {
    paimon::CheckWritable(schema);
    const std::vector<Root> snapshots = SnapshotRoots(store_);
    const std::vector<Root> tags = TagRoots(store_);
    std::vector<Root> roots = snapshots;
    roots.append_range(tags);
    hashes_.Search(traces_.Search(roots), tested, snapshots, tags);
    for (const table::RowsInFile& file : InLiveFiles()) partitions_.insert(file.entry.partition);
  }

  PurgeResult Foresee(Diagnostics& findings) {
    PurgeResult result;
    if (HasKey()) {
      result.rows = CountKeysToErase(data_, traces_);
    } else {
      for (const table::RowsInFile& file : InLiveFiles()) {
        result.rows += static_cast<int64_t>(file.rows->cardinality());
      }
    }
    LookAtView();
    const std::vector<Root> roots = SnapshotRoots(store_);
    const int64_t last = LastWithTrace(roots);
    for (const Root& root : roots) {
      if (root.snapshot.id > last) break;
      (HasRows(root) ? result.snapshots : result.snapshots_kept).push_back(root.snapshot.id);
    }
    for (const paimon::Tag& tag : TagsWithRows()) NoteLost(tag, result);
    std::ranges::sort(result.snapshots);
    if (const auto consumer = SlowestConsumer(store_); consumer && last > 0) {
      if (consumer->next_snapshot <= last) ReportConsumer(*consumer, last, findings);
    }
    ReportBranches(findings);
    return result;
  }

  PurgeResult Run(Diagnostics& findings) {
    PurgeResult result;
    if (store_.LatestSnapshotId()) {
      const std::optional<int64_t> own = EraseCurrentRows(result);
      if (!Publish(findings)) return result;
      LookAtView();
      CleanTags(result);
      const int64_t first_kept = FirstKept();
      result.snapshots_kept = KeepCleanSnapshots(first_kept, own);
      for (const int64_t id : RemoveHistory(store_, schema_, first_kept)) {
        if (id == own || std::ranges::contains(result.snapshots_kept, id)) continue;
        result.snapshots.push_back(id);
      }
      std::ranges::sort(result.snapshots);
    }
    RemoveStrayFiles(findings);
    RemoveEmptyPartitions(store_);
    ReportWhatRemains(findings);
    return result;
  }

  std::vector<std::vector<Datum>> EmptiedPartitions() const {
    std::set<std::string> emptied = partitions_;
    if (emptied.empty() || schema_.partition_keys.empty()) return {};
    for (const auto& entry : store_.LiveEntries(store_.LatestSnapshot().value())) {
      emptied.erase(entry.partition);
    }
    std::vector<std::vector<Datum>> partitions;
    partitions.reserve(emptied.size());
    for (const std::string& partition : emptied) {
      partitions.push_back(paimon::DeserializeRow(partition, data_.paths().partition_types()));
    }
    return partitions;
  }

 private:
  bool HasKey() const { return !schema_.primary_keys.empty(); }

  std::vector<table::RowsInFile> InLiveFiles() {
    const std::optional<paimon::Snapshot> latest = store_.LatestSnapshot();
    return latest ? traces_.InFiles(store_.LiveEntries(*latest)) : std::vector<table::RowsInFile>();
  }

  bool HasRows(const Root& root) {
    return traces_.InManifests(root) && !traces_.InFiles(store_.LiveEntries(root.snapshot)).empty();
  }

  bool HasTrace(const Root& root) {
    return traced_in_view_.contains(root.snapshot.id) || traces_.InManifests(root) ||
           hashes_.In(root.snapshot);
  }

  // The view can name a removed file, and so its partition's values, for longer than the table
  // does.
  void LookAtView() {
    if (schema_.partition_keys.empty()) return;
    traced_in_view_ = publish::SnapshotsWithEmptiedPartitions(
        store_.fs(), store_.root(), [&](const std::string& path, std::span<const Datum> partition) {
          return traces_.InRemovedFile(path, partition);
        });
  }

  bool Publish(Diagnostics& findings) {
    try {
      publish::Publish(store_.fs(), store_.root());
      return true;
    } catch (const Error& error) {
      if (error.code() != codes::kCatalogBehind) throw;
      Report("the table's entry in the catalog may still show them",
             "purge again once it is current", findings);
      return false;
    }
  }

  // Returns the snapshot that erased them.
  std::optional<int64_t> EraseCurrentRows(PurgeResult& result) {
    table::DeleteResult erased;
    if (HasKey()) {
      erased = EraseKeys(data_, traces_);
    } else {
      paimon::RedoIfStale(schema_,
                          [&] { erased = table::DeleteAt(store_, schema_, InLiveFiles()); });
    }
    result.rows = erased.rows;
    if (!erased.snapshot_id) LookAtView();
    result.committed = hashes_.CleanNewest() || erased.snapshot_id;
    const std::vector<Root> roots = SnapshotRoots(store_);
    // The view drops the files that only a tag needs after one more commit, so an empty one is
    // made.
    if (LastWithTrace(roots) == roots.back().snapshot.id || !TagsWithRows().empty()) {
      paimon::Commit(store_, schema_,
                     {.kind = paimon::CommitKind::kCompact, .forgets_deleted = true});
      result.committed = true;
    }
    return erased.snapshot_id;
  }

  // The id of the newest snapshot with a trace of the rows, or 0. A snapshot inherits its parent's
  // statistics, whose bounds may be such a trace.
  int64_t LastWithTrace(const std::vector<Root>& roots) {
    int64_t last = 0;
    for (const Root& root : roots) {
      if (HasTrace(root) || (last > 0 && root.snapshot.statistics)) last = root.snapshot.id;
    }
    return last;
  }

  int64_t FirstKept() {
    const std::vector<Root> roots = SnapshotRoots(store_);
    int64_t first = std::min(LastWithTrace(roots) + 1, roots.back().snapshot.id);
    if (const auto consumer = SlowestConsumer(store_)) {
      first = std::min(first, consumer->next_snapshot);
    }
    first =
        std::min(first, publish::OldestNeededSnapshot(store_.fs(), store_.root()).value_or(first));
    return std::max(first, roots.front().snapshot.id);
  }

  std::vector<paimon::Tag> TagsWithRows() {
    std::vector<paimon::Tag> tags = paimon::ListTags(store_);
    std::erase_if(tags, [&](const paimon::Tag& tag) {
      return tag.name == publish::kPinTag ||
             !HasRows(ReadRoot(store_, paimon::TagPath(store_, tag.name)));
    });
    return tags;
  }

  static void NoteLost(const paimon::Tag& tag, PurgeResult& result) {
    if (paimon::IsKeptSnapshot(tag.name)) {
      result.snapshots.push_back(tag.snapshot.id);
    } else {
      result.tags.push_back(tag.name);
    }
  }

  void CleanTags(PurgeResult& result) {
    for (const paimon::Tag& tag : paimon::ListTags(store_)) {
      const Root root = ReadRoot(store_, paimon::TagPath(store_, tag.name));
      if (tag.name == publish::kPinTag || !HasTrace(root)) continue;
      Release(store_, schema_, std::array{root});
      if (HasRows(root)) {
        paimon::DeleteTag(store_, tag.name);
        NoteLost(tag, result);
      } else {
        WriteCleanTag(root.path, root.snapshot);
      }
    }
  }

  // A table's snapshots must have consecutive ids, so these become tags.
  std::vector<int64_t> KeepCleanSnapshots(int64_t first_kept, std::optional<int64_t> own) {
    std::vector<int64_t> kept;
    for (const Root& root : SnapshotRoots(store_)) {
      const paimon::Snapshot& snapshot = root.snapshot;
      if (snapshot.id >= first_kept || snapshot.id == own || HasRows(root)) continue;
      const std::string name = paimon::KeptSnapshotTag(snapshot.id);
      if (HasTrace(root) || snapshot.statistics) {
        WriteCleanTag(paimon::TagPath(store_, name), snapshot);
      } else {
        paimon::ReplaceTag(store_, name, snapshot);
      }
      kept.push_back(snapshot.id);
    }
    return kept;
  }

  // For a snapshot that has none of the rows, but remembers a file that had, or a key's hash.
  void WriteCleanTag(const std::string& path, paimon::Snapshot snapshot) {
    paimon::ManifestWriter files(store_, schema_);
    NewFiles index_files(store_);
    if (hashes_.In(snapshot)) {
      snapshot.index_manifest = files.WriteIndex(hashes_.CleanIndex(snapshot, index_files));
    }
    const paimon::ManifestList base = files.WriteList(files.Write(store_.LiveEntries(snapshot)));
    const paimon::ManifestList delta = files.WriteList({});
    snapshot.base_manifest_list = base.name;
    snapshot.base_manifest_list_size = base.size;
    snapshot.delta_manifest_list = delta.name;
    snapshot.delta_manifest_list_size = delta.size;
    snapshot.delta_record_count = 0;
    snapshot.statistics.reset();
    snapshot.properties[publish::kCleanedProperty] = "true";
    files.Keep();
    index_files.Keep();
    store_.fs().Put(path, paimon::SerializeSnapshot(snapshot));
  }

  // A writer that left data files behind has left index files too, with the hashes of their keys.
  // The index files come first, to be deleted first: once the rows are gone, nothing shows which
  // hashes to look for.
  std::vector<FileInfo> StrayFilesWithTrace() {
    std::vector<FileInfo> index;
    std::vector<FileInfo> others;
    for (FileInfo& file : ListUnreferenced(store_, schema_)) {
      if (io::BaseName(io::Parent(file.path)) == "index") {
        index.push_back(std::move(file));
      } else if (traces_.InStrayFile(file.path)) {
        others.push_back(std::move(file));
      }
    }
    if (others.empty()) {
      std::erase_if(index, [&](const FileInfo& file) { return !hashes_.InStrayFile(file.path); });
    }
    index.append_range(others);
    return index;
  }

  void RemoveStrayFiles(Diagnostics& findings) {
    const int64_t timeout = paimon::TimeoutMillis(schema_.options);
    const std::set<std::string> in_view = publish::DataFilesInView(store_.fs(), store_.root());
    for (const FileInfo& file : StrayFilesWithTrace()) {
      const int64_t wait = file.modified_ms + timeout - NowMillis();
      if (in_view.contains(std::string(io::BaseName(file.path)))) {
        Report(fmt::format("the Iceberg view names {}", file.path),
               "run `lakepact table publish`, and purge again", findings);
      } else if (wait > 0) {
        Report(fmt::format("{} may hold some, and a running writer may need it", file.path),
               fmt::format("purge again in {} s, or lower the table option commit.timeout",
                           (wait + 999) / 1000),
               findings);
      } else {
        store_.fs().Delete(file.path);
      }
    }
  }

  // Searches for the rows again, without relying on the results of the earlier steps.
  void ReportWhatRemains(Diagnostics& findings) {
    LookAtView();
    const std::optional<Consumer> consumer = SlowestConsumer(store_);
    if (const int64_t id = LastWithTrace(SnapshotRoots(store_)); id > 0) {
      if (consumer && consumer->next_snapshot <= id) {
        ReportConsumer(*consumer, id, findings);
      } else {
        Report(fmt::format("snapshot {} has some", id),
               "stop the writers that bring such rows, and purge again", findings);
      }
    }
    for (const Root& tag : TagRoots(store_)) {
      if (HasTrace(tag)) Report(fmt::format("{} has some", tag.path), "purge again", findings);
    }
    ReportBranches(findings);
  }

  void ReportConsumer(const Consumer& consumer, int64_t id, Diagnostics& findings) const {
    Report(fmt::format("the consumer \"{}\" has yet to read snapshot {}", consumer.name, id),
           "let it catch up or delete it, and purge again", findings);
  }

  // A branch has schemas of its own, so its files are read by their field ids.
  void ReportBranches(Diagnostics& findings) {
    const auto has_trace = [&](const std::string& path) { return traces_.InStrayFile(path); };
    for (const Branch& branch : ListBranches(store_)) {
      References references(store_, schema_);
      for (const Root& root : branch.roots) references.Add(root);
      if (std::ranges::none_of(references.paths(), has_trace)) continue;
      Report(fmt::format("the branch \"{}\" has some", branch.name),
             "delete the branch with Java Paimon, and purge again", findings);
    }
  }

  void Report(std::string_view what, std::string hint, Diagnostics& findings) const {
    findings.Add({.code = codes::kPurgeIncomplete,
                  .message = fmt::format("the rows of {} are not yet gone for good: {}",
                                         io::BaseName(store_.root()), what),
                  .hint = std::move(hint)});
  }

  paimon::Store store_;
  paimon::TableSchema schema_;
  paimon::DataFiles data_;
  Traces traces_;
  StaleHashes hashes_;
  /// Those whose live files had one of the rows at the start.
  std::set<std::string> partitions_;
  std::set<int64_t> traced_in_view_;
};

Purge::Purge(const paimon::Store& store, const paimon::TableSchema& schema,
             const table::RowSelection& selection, std::span<const int> tested)
    : impl_(std::make_unique<Impl>(store, schema, selection, tested)) {}

Purge::~Purge() = default;

PurgeResult Purge::Foresee(Diagnostics& findings) { return impl_->Foresee(findings); }

PurgeResult Purge::Run(Diagnostics& findings) { return impl_->Run(findings); }

std::vector<std::vector<Datum>> Purge::EmptiedPartitions() const {
  return impl_->EmptiedPartitions();
}

}  // namespace lakepact::upkeep
