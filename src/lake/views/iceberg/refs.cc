#include "lake/views/iceberg/refs.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>

#include "lake/views/iceberg/ownership.h"
#include "lake/views/retention.h"

namespace lakepact::publish {
namespace {

constexpr const char* kDigestKey = "lakepact.tags-digest";
constexpr const char* kJavaKey = "lakepact.java-publishes";
constexpr const char* kMain = "main";

std::string Digest(std::span<const paimon::Tag> tags) {
  std::string text;
  for (const paimon::Tag& tag : tags) {
    text += fmt::format("{}/{}/", tag.name, paimon::CommitIdentity(tag.snapshot));
    if (tag.snapshot.properties.contains(kCleanedProperty)) text += "cleaned/";
  }
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

}  // namespace

std::vector<paimon::Tag> TagsToPublish(const paimon::Store& store) {
  std::vector<paimon::Tag> tags = paimon::ListTags(store);
  std::erase_if(tags, [](const auto& tag) {
    // A snapshot that a purge kept as a tag stays in the view if it is unchanged. If the purge had
    // to clean it, the view makes no new snapshot for it.
    const bool is_remade =
        paimon::IsKeptSnapshot(tag.name) && tag.snapshot.properties.contains(kCleanedProperty);
    return tag.name == kPinTag || tag.name == kMain || is_remade;
  });
  return tags;
}

bool HasJavaPublished(const iceberg::TableMetadata& view) {
  return view.properties.contains(kJavaKey) || !std::ranges::all_of(view.snapshots, IsStamped);
}

void MarkJavaPublished(iceberg::TableMetadata& view) { view.properties[kJavaKey] = "true"; }

void SetRefs(iceberg::TableMetadata& view, std::span<const paimon::Tag> tags, bool exact) {
  view.refs.clear();
  for (const paimon::Tag& tag : tags) {
    const iceberg::Snapshot* snapshot = view.FindSnapshot(tag.snapshot.id);
    if (snapshot != nullptr && IsMadeFrom(*snapshot, tag.snapshot)) {
      view.refs[tag.name] = {.snapshot_id = snapshot->snapshot_id, .is_tag = true};
    }
  }
  // Java Paimon 1.2 copies the refs into its next version, and Java Iceberg refuses a `main` that
  // lags. So a shared view leaves it out where readers supply it, or where Java is known to
  // publish.
  if (exact || (!view.refs.empty() && !view.properties.contains(kJavaKey))) {
    view.refs[kMain] = {.snapshot_id = *view.current_snapshot_id};
  }
}

bool IsTagged(const iceberg::TableMetadata& view, const iceberg::Snapshot& snapshot) {
  return std::ranges::any_of(view.refs, [&](const auto& ref) {
    return ref.first != kMain && ref.second.snapshot_id == snapshot.snapshot_id;
  });
}

void MarkTagsDone(iceberg::TableMetadata& view, std::span<const paimon::Tag> tags) {
  view.properties.erase(kDigestKey);
  if (!tags.empty()) view.properties[kDigestKey] = Digest(tags);
}

bool AreTagsDone(const iceberg::TableMetadata& view, std::span<const paimon::Tag> tags) {
  const auto digest = view.properties.find(kDigestKey);
  if (digest != view.properties.end()) return digest->second == Digest(tags);
  return tags.empty() && view.refs.size() == view.refs.count(kMain);
}

bool Pin(const paimon::Store& store, const iceberg::Snapshot& snapshot) {
  const std::optional<paimon::Snapshot> pinned = paimon::FindTag(store, kPinTag);
  if (pinned && IsMadeFrom(snapshot, *pinned)) return false;
  const std::optional<paimon::Snapshot> commit = store.FindSnapshot(snapshot.snapshot_id);
  if (commit) paimon::ReplaceTag(store, kPinTag, *commit);
  return commit.has_value();
}

void Unpin(const paimon::Store& store) {
  if (store.fs().Stat(paimon::TagPath(store, kPinTag))) paimon::DeleteTag(store, kPinTag);
}

}  // namespace lakepact::publish
