#include "lake/paimon/upkeep/copy_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "lake/paimon/commit.h"
#include "lake/paimon/manifest_writer.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/relocations.h"
#include "lake/paimon/table/run_edits.h"
#include "lake/paimon/upkeep/copy_rows.h"
#include "lake/paimon/upkeep/references.h"
#include "lake/paimon/upkeep/table_folder.h"
#include "lake/scan/table_scan.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

void CopyPaths(const CopySource& source, const paimon::Store& to,
               const std::vector<std::string>& paths, const CopyOptions& options) {
  ParallelFor(paths.size(), [&](size_t i) {
    ThrowIfCopyCancelled(options);
    CopyTableFile(source.store, to, paths[i]);
  });
}

// Old files name the schemas that they were written with, and masks are traced through all of them.
void CopySchemas(const CopySource& source, const paimon::Store& to, const CopyOptions& options) {
  std::vector<std::string> paths;
  paths.reserve(source.schema.id + 1);
  for (int64_t id = 0; id <= source.schema.id; ++id) paths.push_back(source.store.SchemaPath(id));
  CopyPaths(source, to, paths, options);
}

void CopyRunRecords(const CopySource& source, const paimon::Store& to, const CopyOptions& options) {
  std::vector<table::RunRecord> records;
  for (table::RunRecord& record : table::RunLog(source.store).All()) {
    const int64_t id = record.committed.snapshot_id;
    // The run came later, or another engine's rollback has erased it.
    if (id > source.snapshot->id) continue;
    const std::optional<paimon::Snapshot> snapshot = source.store.FindSnapshot(id);
    if (snapshot && snapshot->commit_user != record.commit_user &&
        table::FateOf(source.store, record) != table::Fate::kBuiltOn) {
      continue;
    }
    ThrowIfCopyCancelled(options);
    if (options.edit_run) options.edit_run(record.committed);
    records.push_back(std::move(record));
  }
  table::ImportRecords(to, records);
}

// The snapshots are archived before the archive is listed, as a racing expiry moves them there.
void CopyMemory(const CopySource& source, const paimon::Store& to, const CopyOptions& options) {
  std::vector<paimon::Snapshot> past;
  const int64_t last = source.snapshot->id - (options.rewrites ? 0 : 1);
  for (int64_t id = source.store.EarliestSnapshotId().value_or(1); id <= last; ++id) {
    if (auto snapshot = source.store.FindSnapshot(id)) past.push_back(*std::move(snapshot));
  }
  table::CommitLog(source.store).ArchiveIn(to, past);
  table::CommitLog(source.store).CopyArchivedTo(to);

  std::vector<std::string> paths;
  for (const char* name : {"lakepact/notes", "lakepact/purges"}) {
    const std::string folder = io::Join(source.store.root(), name);
    const std::vector<std::string> present = to.fs().ListNames(io::Join(to.root(), name));
    for (const std::string& file : source.store.fs().ListNames(folder)) {
      if (file.starts_with('.') || std::ranges::contains(present, file)) continue;
      paths.push_back(io::Join(folder, file));
    }
  }
  CopyPaths(source, to, paths, options);
  CopyRunRecords(source, to, options);
}

void CopySnapshot(const CopySource& source, const paimon::Store& to, const CopyOptions& options) {
  const Root root = ReadRoot(source.store, source.store.SnapshotPath(source.snapshot->id));
  References references(source.store, source.schema);
  references.Add(root);
  const std::vector<std::string> paths(std::from_range, references.paths());
  for (const std::string& path : paths) {
    if (path.starts_with(source.store.root() + "/")) continue;
    throw Error(codes::kUnsupported,
                fmt::format("cannot copy a table with files outside its folder, such as {}", path),
                "copy its rows with: lakepact table write NEW --source table:DB.NAME");
  }
  CopyPaths(source, to, paths, options);
  CopyTableFile(source.store, to, root.path);
  // The files keep their names and their rows, so what is recorded of them still holds.
  table::AddRelocations(to, table::ReadRelocations(source.store));
}

void WriteFirstSnapshot(const CopySource& source, const paimon::Store& to,
                        const paimon::TableSchema& schema, const paimon::CommitRequest& request) {
  paimon::ManifestWriter files(to, schema);
  const paimon::ManifestList base = files.WriteList({});
  const paimon::ManifestList delta = files.WriteList(files.Write(request.added));
  int64_t rows = 0;
  for (const paimon::ManifestEntry& entry : request.added) rows += entry.file.row_count;
  paimon::Snapshot snapshot{.id = source.snapshot->id + 1,
                            .schema_id = schema.id,
                            .base_manifest_list = base.name,
                            .base_manifest_list_size = base.size,
                            .delta_manifest_list = delta.name,
                            .delta_manifest_list_size = delta.size,
                            .commit_user = "lakepact-" + NewUuid(),
                            .commit_identifier = std::numeric_limits<int64_t>::max(),
                            .commit_kind = paimon::CommitKind::kOverwrite,
                            .time_millis = std::max(NowMillis(), schema.time_millis.value_or(0)),
                            .total_record_count = rows,
                            .delta_record_count = rows,
                            .properties = request.properties,
                            .uuid = NewUuid()};
  snapshot.properties[table::kCopyProperty] = paimon::CommitIdentity(*source.snapshot);
  if (!request.index_added.empty()) snapshot.index_manifest = files.WriteIndex(request.index_added);
  files.Keep();
  to.fs().Put(to.SnapshotPath(snapshot.id), paimon::SerializeSnapshot(snapshot));
}

// An earlier attempt at the same copy may still be running, and takes its files back when it fails.
void RequireWholeCopy(const paimon::Store& to, const paimon::TableSchema& schema, int64_t id) {
  References references(to, schema);
  references.Add(ReadRoot(to, to.SnapshotPath(id)));
  const std::vector<std::string> paths(std::from_range, references.paths());
  ParallelFor(paths.size(), [&](size_t i) {
    if (to.fs().Stat(paths[i])) return;
    throw Error(codes::kConflict, fmt::format("another command has removed {}", paths[i]),
                "repeat the command");
  });
}

}  // namespace

CopySource CopySource::Of(const paimon::Store& store) {
  // The snapshot is read first, so that the schema is never older than it.
  CopySource source{.store = store, .snapshot = store.LatestSnapshot()};
  std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema) throw Error(codes::kNotFound, fmt::format("{} has been dropped", store.root()));
  source.schema = *std::move(schema);
  paimon::CheckWritable(source.schema);
  table::RequireNoLostRun(store);
  return source;
}

CopiedRows CopyInto(const CopySource& source, const paimon::Store& to,
                    const paimon::TableSchema& schema, const CopyOptions& options) {
  CopySchemas(source, to, options);
  if (!source.snapshot) return {};

  const int64_t rows = scan::TableScan(source.store, source.schema, source.snapshot).CountRows();
  CopiedRows copied{.rows = rows};
  if (options.rewrites) {
    paimon::CommitRequest request;
    copied = RewriteRows(source, to, schema, options, request);
    if (!copied.fit(options)) return copied;
    if (copied.rows + copied.repeated != rows) {
      throw Error(codes::kInternal,
                  fmt::format("the copy has read {} of the {} rows of {}",
                              copied.rows + copied.repeated, rows, source.store.root()));
    }
    WriteFirstSnapshot(source, to, schema, request);
  } else {
    CopySnapshot(source, to, options);
  }
  CopyMemory(source, to, options);

  const int64_t id = source.snapshot->id + (options.rewrites ? 1 : 0);
  to.WriteEarliestHint(id);
  to.WriteLatestHint(id);
  RequireWholeCopy(to, schema, id);
  return copied;
}

}  // namespace lakepact::upkeep
