#include "lake/paimon/tags.h"

#include <fmt/format.h>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr std::string_view kPrefix = "tag-";
constexpr std::string_view kKeptPrefix = "lakepact-snapshot-";

std::string TagFolder(const Store& store) { return io::Join(store.root(), "tag"); }

std::optional<Snapshot> ReadTagFile(const Store& store, const std::string& path) {
  const std::optional<std::string> text = store.fs().ReadIfExists(path);
  if (!text) return std::nullopt;
  return ParseSnapshot(*text, path);
}

// The snapshot's own file while it lasts, since that may hold keys which lakepact does not know.
std::string TagContent(const Store& store, const Snapshot& snapshot) {
  const std::string path = store.SnapshotPath(snapshot.id);
  std::optional<std::string> text = store.fs().ReadIfExists(path);
  if (text && CommitIdentity(ParseSnapshot(*text, path)) == CommitIdentity(snapshot)) {
    return *std::move(text);
  }
  return SerializeSnapshot(snapshot);
}

}  // namespace

std::string KeptSnapshotTag(int64_t id) { return fmt::format("{}{}", kKeptPrefix, id); }

bool IsKeptSnapshot(std::string_view tag) {
  return tag.starts_with(kKeptPrefix) && ParseInt64(tag.substr(kKeptPrefix.size()));
}

std::string TagPath(const Store& store, std::string_view name) {
  constexpr size_t kMaxBytes = 200;
  if (Trim(name).empty() || name.size() > kMaxBytes || name.find_first_of("/\\:") != name.npos ||
      Printable(name) != name) {
    throw Error(codes::kInvalidArgument,
                fmt::format("\"{}\" cannot be the name of a tag", Printable(name)),
                "use at most 200 bytes, without / \\ : or control characters");
  }
  return io::Join(TagFolder(store), fmt::format("{}{}", kPrefix, name));
}

std::optional<Snapshot> FindTag(const Store& store, std::string_view name) {
  return ReadTagFile(store, TagPath(store, name));
}

Snapshot ReadTag(const Store& store, std::string_view name) {
  if (std::optional<Snapshot> snapshot = FindTag(store, name)) return *std::move(snapshot);
  const std::vector<Tag> tags = ListTags(store);
  std::vector<std::string_view> names;
  names.reserve(tags.size());
  for (const Tag& tag : tags) names.emplace_back(tag.name);
  throw Error(codes::kNotFound, fmt::format("the table has no tag \"{}\"", name),
              names.empty() ? "it has no tags at all" : SuggestOneOf(name, names));
}

std::vector<Tag> ListTags(const Store& store) {
  std::vector<Tag> tags;
  for (const FileInfo& file : store.fs().List(TagFolder(store))) {
    const std::string_view name = io::BaseName(file.path);
    if (file.is_directory || !name.starts_with(kPrefix)) continue;
    if (std::optional<Snapshot> snapshot = ReadTagFile(store, file.path)) {
      tags.push_back({std::string(name.substr(kPrefix.size())), *std::move(snapshot)});
    }
  }
  return tags;
}

bool CreateTag(const Store& store, std::string_view name, const Snapshot& snapshot) {
  return store.fs().PutIfAbsent(TagPath(store, name), TagContent(store, snapshot));
}

void ReplaceTag(const Store& store, std::string_view name, const Snapshot& snapshot) {
  store.fs().Put(TagPath(store, name), TagContent(store, snapshot));
}

void DeleteTag(const Store& store, std::string_view name) {
  store.fs().Delete(TagPath(store, name));
}

}  // namespace lakepact::paimon
