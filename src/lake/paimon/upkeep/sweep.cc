#include "lake/paimon/upkeep/sweep.h"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/views/retention.h"
#include "schemas/paimon/json_file.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"
#include "support/tasks/ledger.h"

namespace lakepact::upkeep {
namespace {

constexpr std::string_view kReleased = "lakepact/released";
constexpr int kVersion = 1;

// The folders of a table that hold no data file.
constexpr auto kMetadataFolders =
    std::to_array<std::string_view>({"schema", "snapshot", "manifest", "index", "statistics", "tag",
                                     "branch", "consumer", "changelog", "metadata", "lakepact"});

// Manifests are input like any other, so a name in one must not lead out of the table.
bool StaysInside(std::string_view relative) {
  return !relative.starts_with('/') &&
         !std::ranges::contains(Split(relative, '/'), std::string_view(".."));
}

void WriteNote(const paimon::Store& store, const std::vector<std::string>& files) {
  if (files.empty()) return;
  store.fs().Put(io::Join(store.root(), fmt::format("{}/{}.json", kReleased, NewUuid())),
                 paimon::DumpJsonFile({{"version", kVersion}, {"files", files}}));
}

std::vector<std::string> ReadNote(FileSystem& fs, const std::string& path) {
  const std::optional<std::string> text = fs.ReadIfExists(path);
  if (!text) return {};
  return paimon::ReadJsonFile(*text, path, [](const Json& json) {
    paimon::CheckVersion(json, kVersion);
    return json.at("files").get<std::vector<std::string>>();
  });
}

// The notes are read before the snapshots and tags, so every file that they name was committed
// before those are read.
void Sweep(const paimon::Store& store, const paimon::TableSchema& schema) {
  FileSystem& fs = store.fs();
  std::vector<FileInfo> notes = fs.List(io::Join(store.root(), kReleased));
  std::erase_if(notes, [](const FileInfo& note) { return !note.path.ends_with(".json"); });
  if (notes.empty()) return;
  std::set<std::string> released;
  for (const FileInfo& note : notes) released.insert_range(ReadNote(fs, note.path));
  const std::set<std::string> needed = NeededNames(store, schema);
  const std::set<std::string> in_view = publish::DataFilesInView(fs, store.root());
  std::vector<std::string> postponed;
  std::vector<std::string> unneeded;
  for (const std::string& file : released) {
    const std::string name(io::BaseName(file));
    if (needed.contains(name) || !StaysInside(file)) continue;
    if (in_view.contains(name)) {
      postponed.push_back(file);
    } else {
      unneeded.push_back(io::Join(store.root(), file));
    }
  }
  ParallelFor(unneeded.size(), [&](size_t i) { fs.Delete(unneeded[i]); });
  WriteNote(store, postponed);
  for (const FileInfo& note : notes) fs.Delete(note.path);
}

// Visits the contents of a folder before the folder.
void Walk(FileSystem& fs, const FileInfo& entry,
          const std::function<void(const FileInfo&)>& visit) {
  if (entry.is_directory) {
    for (const FileInfo& child : fs.List(entry.path)) Walk(fs, child, visit);
  }
  visit(entry);
}

void WalkData(const paimon::Store& store, const std::function<void(const FileInfo&)>& visit) {
  for (const FileInfo& entry : store.fs().List(store.root())) {
    if (std::ranges::contains(kMetadataFolders, io::BaseName(entry.path))) continue;
    Walk(store.fs(), entry, visit);
  }
}

bool IsBucket(std::string_view folder) {
  const std::string_view name = io::BaseName(folder);
  return name.starts_with("bucket-") && ParseInt64(name.substr(name.find('-') + 1));
}

}  // namespace

void Release(const paimon::Store& store, const paimon::TableSchema& schema,
             std::span<const Root> roots) {
  References references(store, schema);
  for (const Root& root : roots) {
    try {
      references.Add(root);
    } catch (const Error& error) {
      // Another expiry has begun on it.
      if (error.code() != codes::kNotFound) throw;
    }
  }
  const std::string prefix = store.root() + "/";
  std::vector<std::string> files;
  for (const std::string& path : references.paths()) {
    if (path.starts_with(prefix)) files.push_back(path.substr(prefix.size()));
  }
  WriteNote(store, files);
}

std::vector<int64_t> RemoveHistory(const paimon::Store& store, const paimon::TableSchema& schema,
                                   int64_t first_kept) {
  // This throws if the snapshots that stay cannot be read, before anything is removed.
  NeededNames(store, schema);
  table::RunLog(store).SettleOrThrow();
  table::RequireNoLostRun(store);
  table::CarryCheckpoints(store, first_kept);
  publish::ExpireView(store.fs(), store.root(), first_kept);
  std::vector<Root> roots = SnapshotRoots(store);
  std::erase_if(roots, [&](const Root& root) { return root.snapshot.id >= first_kept; });
  table::CommitLog(store).Archive(
      std::vector(std::from_range, std::views::transform(roots, &Root::snapshot)));
  Release(store, schema, roots);
  std::vector<int64_t> ids;
  for (const Root& root : roots) {
    store.fs().Delete(root.path);
    ids.push_back(root.snapshot.id);
  }
  // Writing the hint also makes the removal of the snapshots durable before any of their files is
  // deleted. That includes removals by an expiry that died.
  store.WriteEarliestHint(first_kept);
  Sweep(store, schema);
  return ids;
}

std::vector<FileInfo> ListUnreferenced(const paimon::Store& store,
                                       const paimon::TableSchema& schema) {
  std::vector<FileInfo> files;
  WalkData(store, [&](const FileInfo& entry) {
    if (!entry.is_directory && IsBucket(io::Parent(entry.path))) files.push_back(entry);
  });
  for (const std::string_view folder :
       {"manifest", "index", "statistics", "snapshot", "schema", "tag", kReleased.data(),
        distributed::kPendingFolder.data()}) {
    const bool all = folder == "manifest" || folder == "index" || folder == "statistics" ||
                     folder == distributed::kPendingFolder;
    for (const FileInfo& file : store.fs().List(io::Join(store.root(), folder))) {
      const std::string_view name = io::BaseName(file.path);
      const bool is_temporary = name.starts_with('.') && name.ends_with(".tmp");
      if (!file.is_directory && (all || is_temporary)) files.push_back(file);
    }
  }
  const std::set<std::string> needed = NeededNames(store, schema);
  std::erase_if(files, [&](const FileInfo& file) {
    std::string_view name = io::BaseName(file.path);
    // Hadoop's checksum of a file stays as long as the file does.
    if (name.starts_with('.') && name.ends_with(".crc")) name = name.substr(1, name.size() - 5);
    return needed.contains(std::string(name));
  });
  return files;
}

void RemoveEmptyPartitions(const paimon::Store& store) {
  WalkData(store, [&](const FileInfo& entry) {
    if (entry.is_directory && entry.path.find('=', store.root().size()) != std::string::npos) {
      io::TryDelete(store.fs(), entry.path);
    }
  });
}

}  // namespace lakepact::upkeep
