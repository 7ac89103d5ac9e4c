#include "lake/views/verify.h"

#include <algorithm>

#include "lake/paimon/data/vectors.h"
#include "lake/paimon/tags.h"
#include "lake/views/audit.h"
#include "lake/views/retention.h"
#include "lake/views/view.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

class TableVerifier {
 public:
  TableVerifier(Audit& audit, const DataFileVisitor& visit)
      : audit_(audit), store_(audit.store()), result_(audit.result()), visit_(visit) {}

  void Run(const paimon::TableSchema& schema) {
    const paimon::DataFiles files(store_, schema);
    const int64_t last = *result_.snapshot_id;
    for (int64_t id = store_.EarliestSnapshotId().value_or(last); id <= last; ++id) {
      ++result_.snapshots;
      const auto check = [&] {
        if (!audit_.CheckFile(store_.SnapshotPath(id), std::nullopt)) return;
        if (const auto commit = store_.FindSnapshot(id)) CheckCommit(*commit, files);
      };
      audit_.GuardExpiring(check, [&] { return store_.EarliestSnapshotId() > id; });
    }
    for (const paimon::Tag& tag : paimon::ListTags(store_)) {
      const auto has_left = [&] {
        const std::optional<paimon::Snapshot> tagged = paimon::FindTag(store_, tag.name);
        return !tagged || tagged->id != tag.snapshot.id;
      };
      audit_.GuardExpiring([&] { CheckCommit(tag.snapshot, files); }, has_left);
    }
    result_.tags = std::ranges::count_if(paimon::ListTags(store_), [](const paimon::Tag& tag) {
      return tag.name != kPinTag && tag.name != "main" && !paimon::IsKeptSnapshot(tag.name);
    });
  }

 private:
  void CheckCommit(const paimon::Snapshot& commit, const paimon::DataFiles& files) {
    audit_.CheckFile(store_.SchemaPath(commit.schema_id), std::nullopt);
    bool whole = audit_.CheckFile(store_.ManifestPath(commit.base_manifest_list),
                                  commit.base_manifest_list_size);
    whole &= audit_.CheckFile(store_.ManifestPath(commit.delta_manifest_list),
                              commit.delta_manifest_list_size);
    if (!whole) return;
    const auto manifests = store_.ReadAllManifests(commit);
    for (const paimon::ManifestFileMeta& manifest : manifests) {
      whole &= audit_.CheckFile(store_.ManifestPath(manifest.file_name), manifest.file_size);
    }
    if (!whole) return;
    for (const paimon::ManifestEntry& entry : store_.LiveEntries(manifests)) {
      const std::string path = files.paths().FilePath(entry);
      const bool is_new = !audit_.HasSeen(path);
      if (audit_.CheckFile(path, entry.file.file_size) && is_new && visit_) visit_(entry);
      for (const std::string& extra : entry.file.extra_files) {
        // Only names that end in `.index` are files. Other names may serve only to make the entry
        // unique.
        if (extra.ends_with(".index"))
          audit_.CheckFile(io::Join(io::Parent(path), extra), std::nullopt);
      }
    }
    for (const paimon::IndexEntry& index : paimon::ReadIndex(store_, commit)) {
      // Only writers use the hash index, and they use the newest.
      if (index.type == paimon::kHashIndex && commit.id != result_.snapshot_id) continue;
      audit_.CheckFile(paimon::LocateIndexFile(files, index), index.file_size);
    }
  }

  Audit& audit_;
  const paimon::Store& store_;
  Verified& result_;
  const DataFileVisitor& visit_;
};

}  // namespace

Verified Verify(const paimon::Store& store, Diagnostics& findings, const DataFileVisitor& visit) {
  // A view stores absolute locations.
  const paimon::Store absolute(store.fs(), io::Absolute(store.root()));
  Audit audit(absolute, findings);
  Verified& result = audit.result();
  audit.Guard([&] {
    const paimon::TableSchema schema = absolute.LatestSchema().value();
    result.snapshot_id = absolute.LatestSnapshotId();
    if (!result.snapshot_id) return;
    TableVerifier(audit, visit).Run(schema);
    const size_t in_table = audit.faults();
    for (const View* view : AllViews()) audit.Guard([&] { view->Verify(audit, schema); });
    result.view_is_sound = audit.faults() == in_table;
  });
  return result;
}

}  // namespace lakepact::publish
