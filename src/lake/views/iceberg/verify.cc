#include "lake/views/iceberg/verify.h"

#include <fmt/format.h>
#include <map>
#include <set>
#include <utility>

#include "lake/iceberg/read/delete_loader.h"
#include "lake/paimon/data/vectors.h"
#include "lake/views/iceberg/lineage.h"
#include "lake/views/iceberg/masks.h"
#include "lake/views/iceberg/readers.h"
#include "lake/views/iceberg/refs.h"
#include "lakepact/iceberg/manifest.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using datafile::RowMask;

/// The live files of an Iceberg snapshot, by the bare name of the data file.
struct Listed {
  std::map<std::string, iceberg::DataFile> data;
  DeleteFiles deletes;
};

class Verifier {
 public:
  Verifier(const paimon::Store& store, Diagnostics& findings, const DataFileVisitor& visit)
      : store_(store), fs_(store.fs()), findings_(findings), visit_(visit) {}

  Verified Run() {
    Guard([&] {
      const paimon::TableSchema schema = store_.LatestSchema().value();
      result_.snapshot_id = store_.LatestSnapshotId();
      if (!result_.snapshot_id) return;
      CheckTable(schema);
      const size_t in_table = reported_.size();
      if (const auto options = ParseViewOptions(schema.options)) {
        Guard([&] { CheckView(schema, *options); });
      }
      result_.view_is_sound = reported_.size() == in_table;
    });
    result_.files = std::ssize(sizes_);
    return result_;
  }

 private:
  void Report(Code code, std::string message, std::string hint = {}) {
    if (!reported_.insert(message).second) return;
    findings_.Add({.code = code, .message = std::move(message), .hint = std::move(hint)});
  }

  void ReportBehind(std::string message) {
    Report(codes::kViewDiffers, std::move(message), "catch it up with: lakepact table publish");
  }

  /// Turns a failure to read into a finding, so that the checks go on.
  template <typename Check>
  void Guard(const Check& check) {
    try {
      check();
    } catch (const Error& error) {
      const bool missing = error.code() == codes::kNotFound;
      if (!missing && error.code() != codes::kCorrupt) throw;
      Report(missing ? codes::kMissingFile : codes::kDamagedFile, error.what(),
             error.diagnostic().hint);
    }
  }

  /// Whether the file is as recorded.
  bool CheckFile(const std::string& uri, std::optional<int64_t> recorded) {
    const std::string path = io::Absolute(uri);
    const auto [known, fresh] = sizes_.try_emplace(path);
    std::optional<int64_t>& size = known->second;
    if (fresh) size = fs_.Stat(path).transform([](const FileInfo& file) { return file.size; });
    if (!size) {
      Report(codes::kMissingFile, path + " is missing");
    } else if (recorded && size != recorded) {
      Report(codes::kDamagedFile, fmt::format("{} has {} bytes, not {}", path, *size, *recorded));
    } else {
      return true;
    }
    return false;
  }

  void CheckTable(const paimon::TableSchema& schema) {
    const paimon::DataFiles files(store_, schema);
    const int64_t last = *result_.snapshot_id;
    for (int64_t id = store_.EarliestSnapshotId().value_or(last); id <= last; ++id) {
      ++result_.snapshots;
      if (!CheckFile(store_.SnapshotPath(id), std::nullopt)) continue;
      Guard([&] {
        if (const auto commit = store_.FindSnapshot(id)) CheckCommit(*commit, files);
      });
    }
    for (const paimon::Tag& tag : paimon::ListTags(store_)) {
      Guard([&] { CheckCommit(tag.snapshot, files); });
    }
    tags_ = TagsToPublish(store_);
    result_.tags = std::ranges::count_if(
        tags_, [](const paimon::Tag& tag) { return !paimon::IsKeptSnapshot(tag.name); });
  }

  void CheckCommit(const paimon::Snapshot& commit, const paimon::DataFiles& files) {
    CheckFile(store_.SchemaPath(commit.schema_id), std::nullopt);
    bool whole =
        CheckFile(store_.ManifestPath(commit.base_manifest_list), commit.base_manifest_list_size);
    whole &=
        CheckFile(store_.ManifestPath(commit.delta_manifest_list), commit.delta_manifest_list_size);
    if (!whole) return;
    const auto manifests = store_.ReadAllManifests(commit);
    for (const paimon::ManifestFileMeta& manifest : manifests) {
      whole &= CheckFile(store_.ManifestPath(manifest.file_name), manifest.file_size);
    }
    if (!whole) return;
    for (const paimon::ManifestEntry& entry : store_.LiveEntries(manifests)) {
      const std::string path = files.paths().FilePath(entry);
      const bool is_new = !sizes_.contains(io::Absolute(path));
      if (CheckFile(path, entry.file.file_size) && is_new && visit_) visit_(entry);
      for (const std::string& extra : entry.file.extra_files) {
        // Others are not files: they may only tell one entry from another.
        if (extra.ends_with(".index")) CheckFile(io::Join(io::Parent(path), extra), std::nullopt);
      }
    }
    for (const paimon::IndexEntry& index : paimon::ReadIndex(store_, commit)) {
      // Only writers use the hash index, and they use the newest.
      if (index.type == paimon::kHashIndex && commit.id != result_.snapshot_id) continue;
      CheckFile(paimon::LocateIndexFile(files, index), index.file_size);
    }
  }

  void CheckView(const paimon::TableSchema& schema, const ViewOptions& options) {
    const ViewFolder folder(fs_, ViewDirectory(store_.root(), options));
    const Listing listing = folder.List();
    const std::optional<iceberg::TableMetadata> view = ReadOwnView(store_, folder, listing);
    if (!view) return ReportBehind(fmt::format("{} holds no Iceberg view", folder.path()));
    result_.iceberg_metadata = folder.VersionPath(listing.newest());
    if (fs_.ReadIfExists(folder.HintPath()) != std::to_string(listing.newest())) {
      ReportBehind(fmt::format("{} does not name version {}", folder.HintPath(), listing.newest()));
    }
    if (!HasSameLocation(store_, *view)) {
      return ReportBehind(fmt::format("the view has the table at {}", view->location));
    }
    CheckIsCurrent(*view, schema);
    WarnOfUnguardedFiles(*view, findings_);

    const Rule rule(schema, options);
    const Schemas schemas(store_, schema);
    const DataFiles files(view->location, schemas);
    const Source source{store_, folder, options, rule, schemas, files};
    for (const iceberg::Snapshot& snapshot : view->snapshots) {
      Guard([&] { CheckSnapshot(source, *view, snapshot); });
    }
  }

  void CheckIsCurrent(const iceberg::TableMetadata& view, const paimon::TableSchema& schema) {
    if (view.current_snapshot_id != result_.snapshot_id) {
      ReportBehind(fmt::format("the view shows snapshot {}, but the table is at {}",
                               *view.current_snapshot_id, *result_.snapshot_id));
    }
    if (view.current_schema_id != schema.id) {
      ReportBehind(fmt::format("the view has schema {}, but the table has {}",
                               view.current_schema_id, schema.id));
    }
    auto refs = view.refs;
    refs.erase("main");
    for (const paimon::Tag& tag : tags_) {
      const auto ref = refs.extract(tag.name);
      if (!ref && paimon::IsKeptSnapshot(tag.name)) continue;
      if (!ref || ref.mapped().snapshot_id != tag.snapshot.id) {
        ReportBehind(
            fmt::format("the view has no ref {:?} to snapshot {}", tag.name, tag.snapshot.id));
      }
    }
    for (const auto& [name, ref] : refs) {
      ReportBehind(fmt::format("the view has a ref {:?}, but the table has no such tag", name));
    }
  }

  std::optional<paimon::Snapshot> FindCommit(int64_t id) const {
    for (const paimon::Tag& tag : tags_) {
      if (tag.snapshot.id == id) return tag.snapshot;
    }
    return store_.FindSnapshot(id);
  }

  void CheckSnapshot(const Source& source, const iceberg::TableMetadata& view,
                     const iceberg::Snapshot& snapshot) {
    const int64_t id = snapshot.snapshot_id;
    const std::optional<paimon::Snapshot> commit = FindCommit(id);
    if (!commit || (IsStamped(snapshot) && !IsMadeFrom(snapshot, *commit))) {
      return ReportBehind(fmt::format("the view's snapshot {} is no longer the table's", id));
    }
    const std::optional<Listed> listed = List(snapshot);
    if (!listed) return;
    const std::vector<paimon::ManifestEntry> shown = source.ShownFiles(*commit);
    CompareFiles(id, *listed, shown);
    if (id == view.current_snapshot_id) {
      for (const auto& [name, file] : listed->deletes) result_.masked_rows += file.record_count;
    } else if (!IsTagged(view, snapshot)) {
      return;
    }
    CompareMasks(id, *listed, AllMasks(source, *commit, shown));
  }

  /// Nullopt if a file is not as recorded.
  std::optional<Listed> List(const iceberg::Snapshot& snapshot) {
    if (!CheckFile(snapshot.manifest_list, std::nullopt)) return std::nullopt;
    const auto manifests = iceberg::ReadManifestList(fs_, snapshot.manifest_list);
    Listed listed;
    bool whole = true;
    const auto visit = [&](iceberg::ManifestEntry& entry) {
      if (!entry.is_live()) return;
      const iceberg::DataFile& file = entry.data_file;
      whole &= CheckFile(file.file_path, file.file_size_in_bytes);
      if (file.content == iceberg::FileContent::kData &&
          !listed.data.emplace(io::BaseName(file.file_path), file).second) {
        Differs(snapshot.snapshot_id, fmt::format("lists {} twice", file.file_path));
      }
    };
    for (const iceberg::ManifestFile& manifest : manifests) {
      if (CheckFile(manifest.manifest_path, manifest.manifest_length)) {
        iceberg::ReadManifest(fs_, manifest, {.column_stats = false}, visit);
      } else {
        whole = false;
      }
    }
    if (!whole) return std::nullopt;
    listed.deletes = ListDeleteFiles(fs_, manifests);
    return listed;
  }

  void Differs(int64_t id, std::string_view how) {
    Report(codes::kViewDiffers, fmt::format("the view's snapshot {} {}", id, how),
           "rebuild it with: lakepact table repair");
  }

  void CompareFiles(int64_t id, const Listed& listed,
                    std::span<const paimon::ManifestEntry> shown) {
    std::map<std::string_view, int64_t> rows;
    for (const paimon::ManifestEntry& entry : shown) {
      const std::string& name = entry.file.file_name;
      rows[name] = entry.file.row_count;
      if (!listed.data.contains(name)) Differs(id, "lacks " + name);
    }
    for (const auto& [name, file] : listed.data) {
      if (!rows.contains(name)) {
        Differs(id, fmt::format("lists {}, which it should not", name));
      } else if (rows[name] != file.record_count) {
        Differs(id, fmt::format("gives {} {} rows, not {}", name, file.record_count, rows[name]));
      }
    }
  }

  /// Reads the delete files as a scan does, rather than as the publisher does.
  void CompareMasks(int64_t id, const Listed& listed, std::vector<Mask> masks) {
    std::map<std::string, RowMask> expected;
    for (Mask& mask : masks) expected[mask.file.file.file_name] = std::move(mask.rows);
    const iceberg::DeleteLoader loader(fs_, {}, std::nullopt, /*cache_bytes=*/0);
    for (const auto& [name, file] : listed.data) {
      iceberg::FileScanTask task{.file = std::make_shared<iceberg::DataFile>(file)};
      if (const auto found = listed.deletes.find(name); found != listed.deletes.end()) {
        (found->second.content_offset ? task.deletion_vectors : task.position_deletes)
            .push_back(std::make_shared<iceberg::DataFile>(found->second));
      }
      const std::shared_ptr<const RowMask> stored = loader.Positions(task);
      const RowMask actual = stored ? *stored : RowMask();
      const uint64_t shown = (expected[name] - actual).cardinality();
      const uint64_t hidden = (actual - expected[name]).cardinality();
      if (shown > 0) Differs(id, fmt::format("shows {} dead rows of {}", shown, name));
      if (hidden > 0) Differs(id, fmt::format("hides {} live rows of {}", hidden, name));
    }
    for (const auto& [name, file] : listed.deletes) {
      if (!listed.data.contains(name)) Differs(id, fmt::format("masks {}, which it lacks", name));
    }
  }

  const paimon::Store& store_;
  FileSystem& fs_;
  Diagnostics& findings_;
  const DataFileVisitor& visit_;
  std::vector<paimon::Tag> tags_;
  /// Nullopt for a missing file.
  std::map<std::string, std::optional<int64_t>> sizes_;
  std::set<std::string> reported_;
  Verified result_;
};

}  // namespace

Verified Verify(const paimon::Store& store, Diagnostics& findings, const DataFileVisitor& visit) {
  // The view stores absolute locations.
  const paimon::Store absolute(store.fs(), io::Absolute(store.root()));
  return Verifier(absolute, findings, visit).Run();
}

}  // namespace lakepact::publish
