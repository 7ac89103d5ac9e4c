#include "lake/paimon/store.h"

#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <utility>

#include "lake/paimon/manifest_codec.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr std::string_view kLatestHint = "snapshot/LATEST";
constexpr std::string_view kEarliestHint = "snapshot/EARLIEST";

// Keeps the arithmetic on ids from overflowing.
std::optional<int64_t> ParseId(std::string_view text) {
  constexpr int64_t kMaxId = int64_t{1} << 62;
  const std::optional<int64_t> id = ParseInt64(text);
  return id && *id >= 0 && *id < kMaxId ? id : std::nullopt;
}

// The ids of the files `<kind>/<kind>-<id>`, ascending.
std::vector<int64_t> ListIds(const Store& store, const std::string& kind) {
  std::vector<int64_t> ids;
  const std::string prefix = kind + "-";
  for (const std::string& name : store.fs().ListNames(io::Join(store.root(), kind))) {
    if (!name.starts_with(prefix)) continue;
    if (const auto id = ParseId(std::string_view(name).substr(prefix.size()))) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::optional<int64_t> ReadHint(const Store& store, std::string_view hint) {
  return ParseId(Trim(store.fs().ReadIfExists(io::Join(store.root(), hint)).value_or("")));
}

bool HasSnapshot(const Store& store, int64_t id) {
  return store.fs().Stat(store.SnapshotPath(id)).has_value();
}

// The last snapshot in `direction`, 1 or -1: the hinted one if it exists and has no neighbour
// there.
std::optional<int64_t> FindEnd(const Store& store, std::string_view hint, int direction) {
  const std::optional<int64_t> id = ReadHint(store, hint);
  if (id && !HasSnapshot(store, *id + direction) && HasSnapshot(store, *id)) return id;
  const std::vector<int64_t> ids = ListIds(store, "snapshot");
  if (ids.empty()) return std::nullopt;
  return direction > 0 ? ids.back() : ids.front();
}

// A file that is cut at the end of a block is still valid Avro, so the size is checked. A commit
// built on such a file would lose entries for good.
std::string ReadWhole(FileSystem& fs, const std::string& path, std::optional<int64_t> size) {
  std::string bytes = fs.Read(path);
  if (size && std::cmp_not_equal(bytes.size(), *size)) {
    throw Error(codes::kCorrupt,
                fmt::format("{} is damaged: it has {} bytes of {}", path, bytes.size(), *size));
  }
  return bytes;
}

void CheckId(int64_t stored, int64_t named, std::string_view path) {
  if (stored == named) return;
  throw Error(codes::kCorrupt, fmt::format("{} is damaged: it holds the id {}", path, stored));
}

}  // namespace

std::string Store::SchemaPath(int64_t id) const {
  return io::Join(root_, fmt::format("schema/schema-{}", id));
}

std::string Store::SnapshotPath(int64_t id) const {
  return io::Join(root_, fmt::format("snapshot/snapshot-{}", id));
}

std::string Store::ManifestPath(std::string_view name) const {
  return io::Join(root_, fmt::format("manifest/{}", name));
}

std::optional<TableSchema> Store::LatestSchema() const {
  const std::vector<int64_t> ids = ListIds(*this, "schema");
  if (ids.empty()) return std::nullopt;
  return ReadSchema(ids.back());
}

TableSchema Store::ReadSchema(int64_t id) const {
  const std::string path = SchemaPath(id);
  TableSchema schema = ParseSchema(fs_->Read(path), path);
  CheckId(schema.id, id, path);
  return schema;
}

std::optional<int64_t> Store::LatestSnapshotId() const { return FindEnd(*this, kLatestHint, 1); }

std::optional<int64_t> Store::EarliestSnapshotId() const {
  return FindEnd(*this, kEarliestHint, -1);
}

std::optional<Snapshot> Store::LatestSnapshot() const {
  std::optional<int64_t> missing;
  while (const std::optional<int64_t> id = LatestSnapshotId()) {
    if (auto snapshot = FindSnapshot(*id)) return snapshot;
    if (std::exchange(missing, id) == id) {
      throw Error(codes::kCorrupt, fmt::format("{} is listed but absent", SnapshotPath(*id)));
    }
  }
  return std::nullopt;
}

std::optional<Snapshot> Store::FindSnapshot(int64_t id) const {
  const std::string path = SnapshotPath(id);
  const std::optional<std::string> text = fs_->ReadIfExists(path);
  if (!text) return std::nullopt;
  Snapshot snapshot = ParseSnapshot(*text, path);
  CheckId(snapshot.id, id, path);
  return snapshot;
}

std::optional<int64_t> Store::LatestHint() const { return ReadHint(*this, kLatestHint); }

void Store::WriteLatestHint(int64_t id) const {
  // Racing writers may finish in any order, so each looks again after it has written.
  do {
    while (HasSnapshot(*this, id + 1)) ++id;
    fs_->Put(io::Join(root_, kLatestHint), fmt::to_string(id));
  } while (HasSnapshot(*this, id + 1));
}

void Store::WriteEarliestHint(int64_t id) const {
  fs_->Put(io::Join(root_, kEarliestHint), fmt::to_string(id));
}

std::vector<ManifestFileMeta> Store::ReadManifestList(std::string_view name) const {
  const std::string path = ManifestPath(name);
  return DecodeManifestList(fs_->Read(path), path);
}

std::vector<ManifestFileMeta> Store::ReadAllManifests(const Snapshot& snapshot) const {
  const auto read = [&](const std::string& name, std::optional<int64_t> size) {
    const std::string path = ManifestPath(name);
    return DecodeManifestList(ReadWhole(*fs_, path, size), path);
  };
  std::vector<ManifestFileMeta> all =
      read(snapshot.base_manifest_list, snapshot.base_manifest_list_size);
  std::ranges::move(read(snapshot.delta_manifest_list, snapshot.delta_manifest_list_size),
                    std::back_inserter(all));
  return all;
}

std::vector<ManifestEntry> Store::ReadEntries(std::span<const ManifestFileMeta> manifests) const {
  std::vector<ManifestEntry> entries;
  for (const ManifestFileMeta& manifest : manifests) {
    const std::string path = ManifestPath(manifest.file_name);
    std::ranges::move(DecodeManifest(ReadWhole(*fs_, path, manifest.file_size), path),
                      std::back_inserter(entries));
  }
  return entries;
}

std::vector<ManifestEntry> Store::DeltaEntries(const Snapshot& snapshot) const {
  return ReadEntries(ReadManifestList(snapshot.delta_manifest_list));
}

std::vector<ManifestEntry> Store::LiveEntries(const Snapshot& snapshot) const {
  return LiveEntries(ReadAllManifests(snapshot));
}

std::vector<ManifestEntry> Store::LiveEntries(std::span<const ManifestFileMeta> manifests) const {
  std::vector<ManifestEntry> entries = CancelPairs(ReadEntries(manifests));
  std::erase_if(entries, [](const ManifestEntry& entry) { return entry.kind != FileKind::kAdd; });
  return entries;
}

}  // namespace lakepact::paimon
