#include "lake/views/iceberg/verify_view.h"

#include <fmt/format.h>
#include <map>
#include <utility>

#include "lake/iceberg/read/delete_loader.h"
#include "lake/views/iceberg/delete_vectors.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/readers.h"
#include "lake/views/iceberg/refs.h"
#include "lakepact/iceberg/manifest.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using datafile::RowPositions;

/// The live files of an Iceberg snapshot, by the bare name of the data file.
struct Listed {
  std::map<std::string, iceberg::DataFile> data;
  DeleteFiles deletes;
};

class ViewVerifier {
 public:
  explicit ViewVerifier(Audit& audit)
      : audit_(audit),
        store_(audit.store()),
        fs_(store_.fs()),
        result_(audit.result()),
        tags_(TagsToPublish(store_)) {}

  void CheckView(const paimon::TableSchema& schema, const ViewOptions& options) {
    const ViewFolder folder(fs_, ViewDirectory(store_.root(), options));
    const Listing listing = folder.List();
    const std::optional<iceberg::TableMetadata> view = ReadOwnView(store_, folder, listing);
    if (!view) return ReportBehind(fmt::format("{} holds no Iceberg view", folder.path()));
    result_.views.locations[kIcebergView] = folder.VersionPath(listing.newest());
    if (fs_.ReadIfExists(folder.HintPath()) != std::to_string(listing.newest())) {
      ReportBehind(fmt::format("{} does not name version {}", folder.HintPath(), listing.newest()));
    }
    if (!HasSameLocation(store_, *view)) {
      return ReportBehind(fmt::format("the view has the table at {}", view->location));
    }
    CheckIsCurrent(*view, schema);
    if (!AreFilesGuarded(*view)) ReportUnguarded(*view);

    const Rule rule(schema, options);
    const Schemas schemas(store_, schema);
    const DataFiles files(view->location, schemas);
    const Source source{store_, folder, options, rule, schemas, files};
    for (const iceberg::Snapshot& snapshot : view->snapshots) {
      const auto has_left = [&] {
        const auto newest = ReadOwnView(store_, folder, folder.List());
        return newest && newest->FindSnapshot(snapshot.snapshot_id) == nullptr;
      };
      audit_.GuardExpiring([&] { CheckSnapshot(source, *view, snapshot); }, has_left);
    }
  }

 private:
  // A view that an earlier lakepact published is just as that one left it, and any command that
  // writes the table adds the guard. Java Paimon takes the guard off again with each commit, so
  // someone has to act.
  void ReportUnguarded(const iceberg::TableMetadata& view) {
    const iceberg::Snapshot* const current = view.CurrentSnapshot();
    const bool is_ours = current == nullptr || IsStamped(*current);
    audit_.Add({.code = codes::kUnguardedView,
                .severity = is_ours ? Severity::kWarning : Severity::kError,
                .message = "the view lacks gc.enabled=false or its guard against writes, so an "
                           "Iceberg engine could delete the table's files, or write rows that "
                           "never reach the table",
                .hint = "set them with: lakepact table publish"});
  }

  void ReportBehind(std::string message) {
    audit_.Report(codes::kViewDiffers, std::move(message),
                  "catch it up with: lakepact table publish");
  }

  void CheckIsCurrent(const iceberg::TableMetadata& view, const paimon::TableSchema& schema) {
    // A writer may have committed and published since the table was checked.
    if (view.current_snapshot_id < result_.snapshot_id ||
        view.current_snapshot_id > store_.LatestSnapshotId()) {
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
      for (const auto& [name, file] : listed->deletes) result_.superseded_rows += file.record_count;
    } else if (!IsTagged(view, snapshot)) {
      return;
    }
    CompareVectors(id, *listed, AllVectors(source, *commit, shown));
  }

  /// Nullopt if a file is not as recorded.
  std::optional<Listed> List(const iceberg::Snapshot& snapshot) {
    if (!audit_.CheckFile(snapshot.manifest_list, std::nullopt)) return std::nullopt;
    const auto manifests = iceberg::ReadManifestList(fs_, snapshot.manifest_list);
    Listed listed;
    bool whole = true;
    const auto visit = [&](iceberg::ManifestEntry& entry) {
      if (!entry.is_live()) return;
      const iceberg::DataFile& file = entry.data_file;
      whole &= audit_.CheckFile(file.file_path, file.file_size_in_bytes);
      if (file.content == iceberg::FileContent::kData &&
          !listed.data.emplace(io::BaseName(file.file_path), file).second) {
        Differs(snapshot.snapshot_id, fmt::format("lists {} twice", file.file_path));
      }
    };
    for (const iceberg::ManifestFile& manifest : manifests) {
      if (audit_.CheckFile(manifest.manifest_path, manifest.manifest_length)) {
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
    audit_.Report(codes::kViewDiffers, fmt::format("the view's snapshot {} {}", id, how),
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
  void CompareVectors(int64_t id, const Listed& listed, std::vector<DeleteVector> vectors) {
    std::map<std::string, RowPositions> expected;
    for (DeleteVector& vector : vectors)
      expected[vector.file.file.file_name] = std::move(vector.rows);
    const iceberg::DeleteLoader loader(fs_, {}, std::nullopt, /*cache_bytes=*/0);
    for (const auto& [name, file] : listed.data) {
      iceberg::FileScanTask task{.file = std::make_shared<iceberg::DataFile>(file)};
      if (const auto found = listed.deletes.find(name); found != listed.deletes.end()) {
        (found->second.content_offset ? task.deletion_vectors : task.position_deletes)
            .push_back(std::make_shared<iceberg::DataFile>(found->second));
      }
      const std::shared_ptr<const RowPositions> stored = loader.Positions(task);
      const RowPositions actual = stored ? *stored : RowPositions();
      const uint64_t shown = (expected[name] - actual).cardinality();
      const uint64_t hidden = (actual - expected[name]).cardinality();
      if (shown > 0) Differs(id, fmt::format("shows {} dead rows of {}", shown, name));
      if (hidden > 0) Differs(id, fmt::format("hides {} live rows of {}", hidden, name));
    }
    for (const auto& [name, file] : listed.deletes) {
      if (!listed.data.contains(name))
        Differs(id, fmt::format("deletes rows of {}, which it lacks", name));
    }
  }

  Audit& audit_;
  const paimon::Store& store_;
  FileSystem& fs_;
  Verified& result_;
  std::vector<paimon::Tag> tags_;
};

}  // namespace

void VerifyIceberg(Audit& audit, const paimon::TableSchema& schema) {
  if (const auto options = ParseViewOptions(schema.options)) {
    ViewVerifier(audit).CheckView(schema, *options);
  }
}

}  // namespace lakepact::publish
