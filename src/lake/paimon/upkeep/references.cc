#include "lake/paimon/upkeep/references.h"

#include <algorithm>
#include <utility>

#include "lake/paimon/index.h"
#include "lake/paimon/tags.h"
#include "schemas/paimon/json_file.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

// The paths of the files `<folder>/<kind>/<kind>-*`.
std::vector<std::string> ListKind(FileSystem& fs, std::string_view folder,
                                  const std::string& kind) {
  const std::string directory = io::Join(folder, kind);
  std::vector<std::string> paths;
  for (const std::string& name : fs.ListNames(directory)) {
    if (name.starts_with(kind + "-")) paths.push_back(io::Join(directory, name));
  }
  return paths;
}

std::string_view NameAfterPrefix(std::string_view path) {
  const std::string_view name = io::BaseName(path);
  return name.substr(name.find('-') + 1);
}

std::vector<Root> ReadRoots(const paimon::Store& store, std::string_view folder,
                            const std::string& kind) {
  std::vector<Root> roots;
  for (std::string& path : ListKind(store.fs(), folder, kind)) {
    if (kind == "snapshot" && !ParseInt64(NameAfterPrefix(path))) continue;
    roots.push_back(ReadRoot(store, std::move(path)));
  }
  std::ranges::stable_sort(roots, {}, [](const Root& root) { return root.snapshot.id; });
  return roots;
}

// Snapshots come before tags, because whoever creates a tag checks its snapshot afterwards.
std::set<std::string> NamesWithTags(const paimon::Store& store, const paimon::TableSchema& schema,
                                    std::vector<Root> roots) {
  roots.append_range(TagRoots(store));
  for (const Branch& branch : ListBranches(store)) roots.append_range(branch.roots);
  References references(store, schema);
  for (const Root& root : roots) references.Add(root);
  std::set<std::string> names;
  for (const std::string& path : references.paths()) names.emplace(io::BaseName(path));
  return names;
}

std::set<std::string> CollectNeeded(const paimon::Store& store, const paimon::TableSchema& schema) {
  const std::optional<int64_t> latest = store.LatestSnapshotId();
  std::vector<Root> roots = SnapshotRoots(store);
  if (latest && (roots.empty() || roots.back().snapshot.id < *latest)) {
    throw Error(codes::kNotFound, store.SnapshotPath(*latest) + " is missing");
  }
  return NamesWithTags(store, schema, std::move(roots));
}

void RefuseKeptChangelogs(const paimon::Store& store) {
  if (ListKind(store.fs(), store.root(), "changelog").empty()) return;
  throw Error(codes::kUnsupported,
              "cannot remove files of a table that keeps changelogs beyond their snapshots",
              "expire it with Java Paimon");
}

}  // namespace

Root ReadRoot(const paimon::Store& store, std::string path) {
  const std::string text = store.fs().Read(path);
  Root root{.path = std::move(path)};
  root.snapshot = paimon::ParseSnapshot(text, root.path);
  root.changelog_list = paimon::ReadJsonFile(text, root.path, [](const Json& json) {
    return paimon::GetOptional<std::string>(json, "changelogManifestList");
  });
  return root;
}

std::vector<Root> SnapshotRoots(const paimon::Store& store) {
  return ReadRoots(store, store.root(), "snapshot");
}

std::vector<Root> TagRoots(const paimon::Store& store) {
  return ReadRoots(store, store.root(), "tag");
}

std::vector<Root> KeptRoots(const paimon::Store& store) {
  std::vector<Root> kept = TagRoots(store);
  std::erase_if(kept, [&](const Root& root) {
    return root.path != paimon::TagPath(store, paimon::KeptSnapshotTag(root.snapshot.id));
  });
  return kept;
}

std::vector<Branch> ListBranches(const paimon::Store& store) {
  std::vector<Branch> branches;
  for (const std::string& folder : ListKind(store.fs(), store.root(), "branch")) {
    branches.push_back(
        {std::string(NameAfterPrefix(folder)), ReadRoots(store, folder, "snapshot")});
    branches.back().roots.append_range(ReadRoots(store, folder, "tag"));
  }
  return branches;
}

std::optional<Consumer> SlowestConsumer(const paimon::Store& store) {
  std::optional<Consumer> slowest;
  for (const std::string& path : ListKind(store.fs(), store.root(), "consumer")) {
    const std::optional<std::string> text = store.fs().ReadIfExists(path);
    if (!text) continue;
    const auto next = paimon::ReadJsonFile(
        *text, path, [](const Json& json) { return json.at("nextSnapshot").get<int64_t>(); });
    if (!slowest || next < slowest->next_snapshot)
      slowest = {std::string(NameAfterPrefix(path)), next};
  }
  return slowest;
}

std::vector<paimon::ManifestFileMeta> AllManifests(const paimon::Store& store, const Root& root) {
  std::vector<paimon::ManifestFileMeta> manifests = store.ReadAllManifests(root.snapshot);
  // A tag names its snapshot's changelog, but does not keep it.
  if (root.changelog_list && store.fs().Stat(store.ManifestPath(*root.changelog_list))) {
    manifests.append_range(store.ReadManifestList(*root.changelog_list));
  }
  return manifests;
}

References::References(paimon::Store store, const paimon::TableSchema& schema)
    : store_(std::move(store)), data_paths_(store_.root(), schema) {}

void References::Add(const Root& root) {
  const paimon::Snapshot& snapshot = root.snapshot;
  for (const auto& name :
       {std::optional(snapshot.base_manifest_list), std::optional(snapshot.delta_manifest_list),
        root.changelog_list, snapshot.index_manifest}) {
    if (name) paths_.insert(store_.ManifestPath(*name));
  }
  if (snapshot.statistics) {
    paths_.insert(io::Join(store_.root(), "statistics/" + *snapshot.statistics));
  }
  for (const paimon::ManifestFileMeta& manifest : AllManifests(store_, root)) {
    paths_.insert(store_.ManifestPath(manifest.file_name));
  }
  for (const paimon::IndexEntry& entry : paimon::ReadIndex(store_, snapshot)) {
    paths_.insert(paimon::IndexFilePath(store_, entry));
  }
  const bool follows = snapshots_.contains(
      io::Join(io::Parent(root.path), fmt::format("snapshot-{}", snapshot.id - 1)));
  AddData(follows ? store_.DeltaEntries(snapshot) : store_.LiveEntries(snapshot));
  if (root.changelog_list && store_.fs().Stat(store_.ManifestPath(*root.changelog_list))) {
    AddData(store_.ReadEntries(store_.ReadManifestList(*root.changelog_list)));
  }
  snapshots_.insert(root.path);
}

void References::AddData(const std::vector<paimon::ManifestEntry>& entries) {
  for (const paimon::ManifestEntry& entry : entries) {
    if (entry.kind != paimon::FileKind::kAdd) continue;
    const std::string path = data_paths_.FilePath(entry);
    paths_.insert(path);
    for (const std::string& extra : entry.file.extra_files) {
      paths_.insert(io::Join(io::Parent(path), extra));
    }
  }
}

std::set<std::string> NeededNames(const paimon::Store& store, const paimon::TableSchema& schema) {
  constexpr int kAttempts = 5;
  RefuseKeptChangelogs(store);
  for (int attempt = 1;; ++attempt) {
    try {
      return CollectNeeded(store, schema);
    } catch (const Error& error) {
      if (error.code() != codes::kNotFound || attempt == kAttempts) throw;
    }
  }
}

// The newest snapshot is read too, since Java can roll back by adding old files again.
std::set<std::string> NeededNamesFrom(const paimon::Store& store, const paimon::TableSchema& schema,
                                      int64_t oldest) {
  RefuseKeptChangelogs(store);
  const int64_t newest = store.LatestSnapshotId().value_or(oldest);
  return NamesWithTags(
      store, schema,
      {ReadRoot(store, store.SnapshotPath(oldest)), ReadRoot(store, store.SnapshotPath(newest))});
}

}  // namespace lakepact::upkeep
