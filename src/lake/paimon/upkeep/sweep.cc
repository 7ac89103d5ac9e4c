#include "lake/paimon/upkeep/sweep.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/packed_history.h"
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

// Paths below the table's folder.
struct ReleasedFiles {
  std::vector<std::string> files;
  // If they are files of the table's oldest snapshots, no snapshot from this one on is among those.
  std::optional<int64_t> before;
};

void WriteNote(const paimon::Store& store, const ReleasedFiles& released) {
  if (released.files.empty()) return;
  Json json = {{"version", kVersion}, {"files", released.files}};
  paimon::SetOptional(json, "before", released.before);
  store.fs().Put(io::Join(store.root(), fmt::format("{}/{}.json", kReleased, NewUuid())),
                 paimon::DumpJsonFile(json));
}

ReleasedFiles ReadNote(FileSystem& fs, const std::string& path) {
  const std::optional<std::string> text = fs.ReadIfExists(path);
  if (!text) return {.before = 0};
  return paimon::ReadJsonFile(*text, path, [](const Json& json) {
    paimon::CheckVersion(json, kVersion);
    return ReleasedFiles{json.at("files").get<std::vector<std::string>>(),
                         paimon::GetOptional<int64_t>(json, "before")};
  });
}

std::vector<std::string> FilesOfRoots(const paimon::Store& store, const paimon::TableSchema& schema,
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
  return files;
}

// The notes are read before the snapshots and tags, so every file that they name was committed
// before those are read. `oldest`, if given, is the first snapshot of the table and of its views.
void Sweep(const paimon::Store& store, const paimon::TableSchema& schema,
           const std::set<std::string>& spared, std::optional<int64_t> oldest) {
  FileSystem& fs = store.fs();
  std::vector<FileInfo> notes = fs.List(io::Join(store.root(), kReleased));
  std::erase_if(notes, [](const FileInfo& note) { return !note.path.ends_with(".json"); });
  if (notes.empty()) return;
  std::set<std::string> released;
  bool are_older = oldest.has_value();
  for (const FileInfo& file : notes) {
    const ReleasedFiles note = ReadNote(fs, file.path);
    released.insert_range(note.files);
    if (!note.before || note.before > oldest) are_older = false;
  }
  const std::set<std::string> needed =
      are_older ? NeededNamesFrom(store, schema, oldest.value()) : NeededNames(store, schema);
  const std::set<std::string> in_view =
      are_older ? std::set<std::string>() : publish::DataFilesInView(fs, store.root());
  ReleasedFiles postponed{.before = 0};
  std::vector<std::string> unneeded;
  for (const std::string& file : released) {
    const std::string name(io::BaseName(file));
    if (needed.contains(name) || !StaysInside(file)) continue;
    if (in_view.contains(name)) postponed.before.reset();
    if (in_view.contains(name) || spared.contains(paimon::FirstName(name))) {
      postponed.files.push_back(file);
    } else {
      unneeded.push_back(io::Join(store.root(), file));
    }
  }
  ParallelFor(unneeded.size(), [&](size_t i) { fs.Delete(unneeded[i]); });
  WriteNote(store, postponed);
  for (const FileInfo& note : notes) fs.Delete(note.path);
}

void SettleRuns(const paimon::Store& store, int64_t first_kept) {
  table::RunLog(store).SettleOrThrow();
  table::RequireNoLostRun(store);
  table::CarryCheckpoints(store, first_kept);
}

// `roots` are all the snapshots below `first_kept`.
std::vector<int64_t> RemoveSnapshots(const paimon::Store& store, const paimon::TableSchema& schema,
                                     std::span<const Root> roots, int64_t first_kept) {
  table::CommitLog(store).Archive(
      std::vector(std::from_range, std::views::transform(roots, &Root::snapshot)));
  WriteNote(store, {FilesOfRoots(store, schema, roots), first_kept});
  std::vector<int64_t> ids;
  ids.reserve(roots.size());
  for (const Root& root : roots) {
    store.fs().Delete(root.path);
    ids.push_back(root.snapshot.id);
  }
  // Writing the hint also makes the removal of the snapshots durable before any of their files is
  // deleted. That includes removals by an expiry that died.
  store.WriteEarliestHint(first_kept);
  return ids;
}

bool IsTemporary(const FileInfo& file) {
  const std::string_view name = io::BaseName(file.path);
  return !file.is_directory && name.starts_with('.') && name.ends_with(".tmp");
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
  WriteNote(store, {.files = FilesOfRoots(store, schema, roots)});
}

std::vector<int64_t> RemoveHistory(const paimon::Store& store, const paimon::TableSchema& schema,
                                   int64_t first_kept, const std::set<std::string>& spared) {
  // This throws if the snapshots that stay cannot be read, before anything is removed.
  NeededNames(store, schema);
  SettleRuns(store, first_kept);
  publish::ExpireView(store.fs(), store.root(), first_kept);
  std::vector<Root> roots = SnapshotRoots(store);
  std::erase_if(roots, [&](const Root& root) { return root.snapshot.id >= first_kept; });
  std::vector<int64_t> ids = RemoveSnapshots(store, schema, roots, first_kept);
  Sweep(store, schema, spared, /*oldest=*/std::nullopt);
  table::PackHistory(store);
  return ids;
}

std::vector<int64_t> RemoveOldest(const paimon::Store& store, const paimon::TableSchema& schema,
                                  std::span<const Root> history,
                                  const std::set<std::string>& spared) {
  const int64_t first_kept = history.back().snapshot.id;
  // As above.
  NeededNamesFrom(store, schema, first_kept);
  SettleRuns(store, first_kept);
  publish::DropFromViews(store.fs(), store.root(), first_kept);
  std::vector<int64_t> ids =
      RemoveSnapshots(store, schema, history.first(history.size() - 1), first_kept);
  Sweep(store, schema, spared, first_kept);
  return ids;
}

std::vector<int64_t> RemoveKeptSnapshots(const paimon::Store& store,
                                         const paimon::TableSchema& schema, int64_t limit,
                                         const std::function<bool(const Root&)>& is_due) {
  std::vector<Root> due = KeptRoots(store);
  std::erase_if(due, std::not_fn(is_due));
  due.resize(std::min(std::ssize(due), limit));
  Release(store, schema, due);
  std::vector<int64_t> ids;
  ids.reserve(due.size());
  for (const Root& root : due) {
    store.fs().Delete(root.path);
    ids.push_back(root.snapshot.id);
  }
  return ids;
}

int64_t RemoveOrphans(const paimon::Store& store, const paimon::TableSchema& schema,
                      int64_t age_millis, const std::set<std::string>& spared) {
  FileSystem& fs = store.fs();
  const int64_t cutoff = NowMillis() - std::max(age_millis, paimon::TimeoutMillis(schema.options));
  std::map<std::string, int64_t> times;
  for (FileInfo& file : ListUnreferenced(store, schema)) {
    times.emplace(std::move(file.path), file.modified_ms);
  }
  const FileInfo own{.path = io::Join(store.root(), "lakepact"), .is_directory = true};
  Walk(fs, own, [&](const FileInfo& file) {
    if (IsTemporary(file)) times.emplace(file.path, file.modified_ms);
  });
  const std::set<std::string> in_view = publish::DataFilesInView(fs, store.root());
  int64_t count = 0;
  for (const auto& [path, modified_ms] : times) {
    const std::string name(io::BaseName(path));
    if (modified_ms > cutoff || in_view.contains(name) || spared.contains(paimon::FirstName(name)))
      continue;
    fs.Delete(path);
    ++count;
  }
  return count;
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
      if (all ? !file.is_directory : IsTemporary(file)) files.push_back(file);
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
