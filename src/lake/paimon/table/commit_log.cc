#include "lake/paimon/table/commit_log.h"

#include <fmt/format.h>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/table/run_record.h"
#include "schemas/paimon/json_file.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kLogVersion = 1;
constexpr std::string_view kFolder = "lakepact/commits";

std::string PropertyOf(const paimon::Snapshot& snapshot, const char* name) {
  const auto found = snapshot.properties.find(name);
  return found == snapshot.properties.end() ? "" : found->second;
}

// Nullopt if an expiry is removing the snapshot, which it has archived first.
std::optional<LoggedCommit> Describe(const paimon::Store& store, const paimon::Snapshot& snapshot) {
  std::vector<paimon::ManifestEntry> entries;
  try {
    entries = store.DeltaEntries(snapshot);
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    return std::nullopt;
  }
  LoggedCommit commit{.id = snapshot.id,
                      .identity = paimon::CommitIdentity(snapshot),
                      .time_millis = snapshot.time_millis,
                      .kind = snapshot.commit_kind,
                      .is_ours = snapshot.commit_user.starts_with("lakepact-"),
                      .is_run = snapshot.properties.contains("lakepact.run-id"),
                      .is_copy = snapshot.properties.contains(kCopyProperty),
                      .restored = ParseInt64(PropertyOf(snapshot, kRollbackProperty)).value_or(0),
                      .purged = PropertyOf(snapshot, "lakepact.purge"),
                      .note = PropertyOf(snapshot, kRowNoteProperty)};
  std::map<std::pair<std::string, int>, size_t> places;
  for (const paimon::ManifestEntry& entry : entries) {
    const auto [place, is_new] = places.try_emplace({entry.partition, entry.bucket}, places.size());
    BucketChange& bucket = is_new ? commit.buckets.emplace_back() : commit.buckets[place->second];
    (entry.kind == paimon::FileKind::kAdd ? bucket.added : bucket.removed)
        .push_back({.name = paimon::FirstName(entry.file.file_name),
                    .rows = entry.file.row_count,
                    .min_sequence = entry.file.min_sequence_number,
                    .max_sequence = entry.file.max_sequence_number,
                    .has_deletes = entry.file.delete_row_count != 0,
                    .entry = entry});
  }
  return commit;
}

Json FilesToJson(const std::vector<LoggedFile>& files) {
  Json json = Json::array();
  for (const LoggedFile& file : files) {
    json.push_back(Json::array(
        {file.name, file.rows, file.min_sequence, file.max_sequence, file.has_deletes}));
  }
  return json;
}

std::vector<LoggedFile> FilesFromJson(const Json& json) {
  std::vector<LoggedFile> files;
  files.reserve(json.size());
  for (const Json& file : json) {
    files.push_back({.name = file.at(0).get<std::string>(),
                     .rows = file.at(1).get<int64_t>(),
                     .min_sequence = file.at(2).get<int64_t>(),
                     .max_sequence = file.at(3).get<int64_t>(),
                     .has_deletes = file.at(4).get<bool>()});
  }
  return files;
}

Json FilesToJson(const LoggedCommit& commit) {
  Json json;
  json["id"] = commit.id;
  json["identity"] = commit.identity;
  json["timeMillis"] = commit.time_millis;
  json["kind"] = std::to_underlying(commit.kind);
  json["ours"] = commit.is_ours;
  json["run"] = commit.is_run;
  if (commit.is_copy) json["copy"] = true;
  json["restored"] = commit.restored;
  json["purged"] = commit.purged;
  json["note"] = commit.note;
  Json& buckets = json["buckets"] = Json::array();
  for (const BucketChange& bucket : commit.buckets) {
    Json& stored = buckets.emplace_back();
    stored["removed"] = FilesToJson(bucket.removed);
    stored["added"] = FilesToJson(bucket.added);
  }
  return json;
}

std::map<int64_t, LoggedCommit> CommitsFromJson(const Json& json) {
  paimon::CheckVersion(json, kLogVersion);
  std::map<int64_t, LoggedCommit> commits;
  for (const Json& stored : json.at("commits")) {
    const auto id = stored.at("id").get<int64_t>();
    LoggedCommit& commit =
        commits[id] = {.id = id,
                       .identity = stored.at("identity").get<std::string>(),
                       .time_millis = stored.at("timeMillis").get<int64_t>(),
                       .kind = static_cast<paimon::CommitKind>(stored.at("kind").get<int>()),
                       .is_ours = stored.at("ours").get<bool>(),
                       .is_run = stored.at("run").get<bool>(),
                       .is_copy = stored.value("copy", false),
                       .restored = stored.at("restored").get<int64_t>(),
                       .purged = stored.at("purged").get<std::string>(),
                       .note = stored.at("note").get<std::string>()};
    for (const Json& bucket : stored.at("buckets")) {
      commit.buckets.push_back(
          {FilesFromJson(bucket.at("removed")), FilesFromJson(bucket.at("added"))});
    }
  }
  return commits;
}

// A file is named `FIRST-LAST.json` for the ids of its commits.
bool LogCovers(std::string_view name, int64_t id) {
  if (!name.ends_with(".json")) return false;
  const std::vector<std::string_view> ids = Split(name.substr(0, name.find('.')), '-');
  return ids.size() == 2 && ParseInt64(ids[0]).value_or(id + 1) <= id &&
         id <= ParseInt64(ids[1]).value_or(0);
}

}  // namespace

std::optional<LoggedCommit> CommitLog::Find(int64_t id) {
  if (const std::optional<paimon::Snapshot> snapshot = store_.FindSnapshot(id)) {
    if (std::optional<LoggedCommit> commit = Describe(store_, *snapshot)) return commit;
  }
  return FindArchived(id);
}

std::optional<LoggedCommit> CommitLog::FindArchived(int64_t id) {
  const std::string folder = io::Join(store_.root(), kFolder);
  if (!names_) names_ = store_.fs().ListNames(folder);
  for (auto name = names_->begin(); !loaded_.contains(id); ++name) {
    if (name == names_->end()) return std::nullopt;
    if (!LogCovers(*name, id)) continue;
    const std::string path = io::Join(folder, *name);
    try {
      loaded_ = paimon::ReadJsonFile(store_.fs().Read(path), path, CommitsFromJson);
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt) throw;
      throw Error(codes::kCorrupt, error.what(),
                  "restore it, or delete it: only the tables that load from this one read it");
    }
  }
  return loaded_.at(id);
}

void CommitLog::ArchiveIn(const paimon::Store& table,
                          std::span<const paimon::Snapshot> snapshots) const {
  std::vector<int64_t> ids;
  Json json;
  json["version"] = kLogVersion;
  Json& commits = json["commits"] = Json::array();
  for (const paimon::Snapshot& snapshot : snapshots) {
    if (const std::optional<LoggedCommit> commit = Describe(store_, snapshot)) {
      commits.push_back(FilesToJson(*commit));
      ids.push_back(commit->id);
    }
  }
  if (ids.empty()) return;
  // A racing expiry may have removed some of these snapshots, so this copy may have gaps. It must
  // not replace a file that is there already.
  std::ignore = table.fs().PutIfAbsent(
      io::Join(table.root(), fmt::format("{}/{}-{}.json", kFolder, ids.front(), ids.back())),
      JsonText(json));
}

}  // namespace lakepact::table
