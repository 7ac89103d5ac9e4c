#include "lake/paimon/table/commit_log.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/table/run_record.h"
#include "schemas/paimon/json_file.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/io/folders.h"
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

LoggedCommit CommitFromJson(const Json& stored) {
  LoggedCommit commit{.id = stored.at("id").get<int64_t>(),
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
  return commit;
}

std::map<int64_t, LoggedCommit> CommitsFromJson(const Json& json) {
  paimon::CheckVersion(json, kLogVersion);
  std::map<int64_t, LoggedCommit> commits;
  for (const Json& stored : json.at("commits")) {
    commits[stored.at("id").get<int64_t>()] = CommitFromJson(stored);
  }
  return commits;
}

// Empty if the file has just been packed.
std::map<int64_t, LoggedCommit> ReadLogFile(FileSystem& fs, const std::string& path) {
  const std::optional<std::string> text = fs.ReadIfExists(path);
  if (!text) return {};
  try {
    return paimon::ReadJsonFile(*text, path, CommitsFromJson);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    throw Error(codes::kCorrupt, error.what(),
                "restore it, or delete it: only the tables that load from this one read it");
  }
}

std::vector<std::string> ListLogFiles(const paimon::Store& store) {
  std::vector<std::string> names = store.fs().ListNames(io::Join(store.root(), kFolder));
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".json"); });
  return names;
}

std::string PathOfLogFile(const paimon::Store& store, std::string_view name) {
  return io::Join(store.root(), fmt::format("{}/{}", kFolder, name));
}

// A file is named `FIRST-LAST.json` for the ids of its commits.
bool LogCovers(std::string_view name, int64_t id) {
  const std::vector<std::string_view> ids = Split(name.substr(0, name.find('.')), '-');
  return ids.size() == 2 && ParseInt64(ids[0]).value_or(id + 1) <= id &&
         id <= ParseInt64(ids[1]).value_or(0);
}

}  // namespace

Archive ArchiveOfCommits(const paimon::Store& store) {
  return {store.fs(), io::Join(store.root(), "lakepact/packed-commits")};
}

std::optional<LoggedCommit> CommitLog::Find(int64_t id) {
  if (const std::optional<paimon::Snapshot> snapshot = store_.FindSnapshot(id)) {
    if (std::optional<LoggedCommit> commit = Describe(store_, *snapshot)) return commit;
  }
  return FindArchived(id);
}

// The files are listed before the archive is read, since a commit may move there meanwhile.
std::optional<LoggedCommit> CommitLog::FindArchived(int64_t id) {
  if (loaded_.contains(id) || LoadFileOf(id)) return loaded_.at(id);
  names_ = ListLogFiles(store_);
  if (LoadFileOf(id)) return loaded_.at(id);
  loaded_.clear();
  for (const ArchiveEntry& entry : ArchiveOfCommits(store_).Near(fmt::to_string(id))) {
    LoggedCommit commit = paimon::ReadJsonFile(entry.text, "a packed commit", CommitFromJson);
    const int64_t its_id = commit.id;
    loaded_[its_id] = std::move(commit);
  }
  return loaded_.contains(id) ? std::optional(loaded_.at(id)) : std::nullopt;
}

bool CommitLog::LoadFileOf(int64_t id) {
  return std::ranges::any_of(names_, [&](const std::string& name) {
    if (LogCovers(name, id)) loaded_ = ReadLogFile(store_.fs(), PathOfLogFile(store_, name));
    return loaded_.contains(id);
  });
}

void CommitLog::CopyArchivedTo(const paimon::Store& table) const {
  for (const std::string& name : ListLogFiles(store_)) {
    const std::optional<std::string> text = store_.fs().ReadIfExists(PathOfLogFile(store_, name));
    if (text) std::ignore = table.fs().PutIfAbsent(PathOfLogFile(table, name), *text);
  }
  const std::vector<std::string> blocks = ArchiveOfCommits(store_).Blocks();
  const auto collect = [&] {
    std::vector<ArchiveEntry> entries;
    for (const std::string& block : blocks) entries.append_range(EntriesOfBlock(block));
    return entries;
  };
  if (!blocks.empty() && !ArchiveOfCommits(table).Add(collect)) {
    throw Error(codes::kConflict, "another command is writing " + table.root());
  }
}

int64_t CommitLog::PackFiles(bool dry_run) const {
  constexpr size_t kFewestFiles = 32;
  const std::vector<std::string> names = ListLogFiles(store_);
  if (names.size() < kFewestFiles) return 0;
  std::map<int64_t, LoggedCommit> commits;
  std::vector<FileInfo> files;
  for (const std::string& name : names) {
    const std::string path = PathOfLogFile(store_, name);
    try {
      commits.merge(ReadLogFile(store_.fs(), path));
      files.push_back({.path = path});
    } catch (const Error& error) {
      // A damaged file stays, so that whoever needs it is told.
      if (error.code() != codes::kCorrupt) throw;
    }
  }
  if (dry_run) return std::ssize(files);
  const auto collect = [&] {
    std::vector<ArchiveEntry> entries;
    entries.reserve(commits.size());
    for (const auto& [id, commit] : commits) {
      entries.push_back({fmt::to_string(id), JsonText(FilesToJson(commit))});
    }
    return entries;
  };
  if (!ArchiveOfCommits(store_).Add(collect)) return 0;
  io::DeleteFiles(store_.fs(), files);
  return std::ssize(files);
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
