#include "lake/views/iceberg/ownership.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <ranges>

#include "lake/views/retention.h"
#include "lakepact/diagnostic.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

constexpr const char* kIdentityKey = "paimon-commit-identity";
constexpr const char* kEngineKey = "engine-name";
constexpr const char* kRuleKey = "lakepact.rule";
constexpr std::string_view kEngine = "lakepact";

std::string_view Noted(const iceberg::Snapshot& snapshot, const char* key) {
  const auto found = snapshot.summary.find(key);
  return found == snapshot.summary.end() ? std::string_view() : found->second;
}

bool IsFromLiveCommit(const paimon::Store& store, const iceberg::Snapshot& snapshot) {
  const std::optional<paimon::Snapshot> source = store.FindSnapshot(snapshot.snapshot_id);
  return source && IsMadeFrom(snapshot, *source);
}

/// The same database and table, perhaps in a warehouse that has moved.
bool HasSameName(std::string_view a, std::string_view b) {
  return io::BaseName(a) == io::BaseName(b) &&
         io::BaseName(io::Parent(a)) == io::BaseName(io::Parent(b));
}

/// Other Iceberg writers name their manifest lists as we do, but not their manifests.
bool IsNamedByUs(const std::string& name) {
  return !name.starts_with("snap-") && GenerationOf(name);
}

[[noreturn]] void ThrowForeign(const std::string& path) {
  throw Error(codes::kAlreadyExists, fmt::format("{} belongs to another Iceberg table", path),
              "use another table name or metadata.iceberg.storage-location, or move that table");
}

}  // namespace

void Stamp(iceberg::Snapshot& snapshot, const paimon::Snapshot& source, const std::string& rule) {
  snapshot.summary[kIdentityKey] = paimon::CommitIdentity(source);
  snapshot.summary[kEngineKey] = kEngine;
  if (!rule.empty()) snapshot.summary[kRuleKey] = rule;
  if (source.properties.contains(kCleanedProperty)) snapshot.summary[kCleanedProperty] = "true";
}

bool IsMadeFrom(const iceberg::Snapshot& snapshot, const paimon::Snapshot& commit) {
  return snapshot.snapshot_id == commit.id &&
         Noted(snapshot, kIdentityKey) == paimon::CommitIdentity(commit);
}

bool IsStamped(const iceberg::Snapshot& snapshot) { return Noted(snapshot, kEngineKey) == kEngine; }

const iceberg::Snapshot* FindAnchor(const paimon::Store& store, const iceberg::TableMetadata& view,
                                    const std::string& rule) {
  if (!HasSameLocation(store, view)) return nullptr;
  for (const iceberg::Snapshot& snapshot : view.snapshots | std::views::reverse) {
    if (IsStamped(snapshot) && Noted(snapshot, kRuleKey) == rule &&
        IsFromLiveCommit(store, snapshot))
      return &snapshot;
  }
  return nullptr;
}

bool IsOfDroppedTable(const iceberg::TableMetadata& view, const paimon::TableSchema& first_schema) {
  return first_schema.time_millis > view.CurrentSnapshot()->timestamp_ms;
}

bool HasSameLocation(const paimon::Store& store, const iceberg::TableMetadata& view) {
  return io::Absolute(view.location) == store.root();
}

std::optional<iceberg::TableMetadata> ReadOwnView(const paimon::Store& store,
                                                  const ViewFolder& folder, const Listing& listing,
                                                  iceberg::History history) {
  if (listing.foreign_file) ThrowForeign(io::Join(folder.path(), *listing.foreign_file));
  if (listing.versions.empty()) return std::nullopt;
  std::optional<iceberg::TableMetadata> view = folder.Read(listing.newest(), history);
  if (!view) return std::nullopt;
  const bool has_same_name = HasSameName(io::Absolute(view->location), store.root());
  if (!has_same_name && history != iceberg::History::kAll)
    return ReadOwnView(store, folder, listing);
  // Iceberg's own writers choose random snapshot ids.
  const iceberg::Snapshot* head = view->CurrentSnapshot();
  const bool numbered_by_paimon =
      head != nullptr && (head->snapshot_id == listing.newest() || IsStamped(*head));
  const auto is_live = [&](const auto& snapshot) { return IsFromLiveCommit(store, snapshot); };
  if (!numbered_by_paimon || !(has_same_name || std::ranges::any_of(view->snapshots, is_live))) {
    ThrowForeign(folder.VersionPath(listing.newest()));
  }
  return view;
}

SoundView ReadSoundView(const paimon::Store& store, const ViewFolder& folder, Listing listing,
                        iceberg::History history) {
  for (bool damaged = false;; damaged = true, listing.versions.pop_back()) {
    try {
      return {.view = ReadOwnView(store, folder, listing, history), .needs_rebuilding = damaged};
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt) throw;
      if (listing.versions.size() > 1 || std::ranges::any_of(listing.files, IsNamedByUs)) continue;
      throw Error(codes::kCorrupt, error.what(),
                  fmt::format("if {} is this table's view, delete that folder, and the next "
                              "write rebuilds it",
                              folder.path()));
    }
  }
}

std::string TableUuid(const paimon::Store& store, const paimon::TableSchema& first_schema) {
  const auto hash = [&](int half) -> uint64_t {
    return std::hash<std::string>()(
        fmt::format("{}:{}:{}", half, first_schema.time_millis.value_or(0), store.root()));
  };
  const std::string hex = fmt::format("{:016x}{:016x}", hash(0), hash(1));
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

}  // namespace lakepact::publish
