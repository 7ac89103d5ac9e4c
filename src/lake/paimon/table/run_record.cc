#include "lake/paimon/table/run_record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libdeflate.h>
#include <openssl/sha.h>
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "schemas/paimon/json_file.h"
#include "support/base/json.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kVersion = 1;
// Every reader of the table reads its snapshot. This is room for about twenty input files.
constexpr size_t kMaxRepeatedBytes = 4096;
constexpr const char* kWayOn =
    "rebuild it with: lakepact table repair; the record keeps its run's input from being loaded "
    "twice";

Json ToJson(const RunRecord& record) {
  Json json;
  json["version"] = kVersion;
  json["runId"] = record.committed.run.id;
  json["fingerprint"] = record.committed.run.fingerprint;
  json["properties"] = record.committed.run.properties;
  json["note"] = record.committed.note;
  json["snapshotId"] = record.committed.snapshot_id;
  json["commitUser"] = record.commit_user;
  json["dataFile"] = record.data_file;
  return json;
}

std::string Checksum(const RunRecord& record) {
  const std::string text = paimon::DumpJsonFile(ToJson(record));
  return fmt::format("{:08x}", libdeflate_crc32(0, text.data(), text.size()));
}

RunRecord FromJson(const Json& json) {
  paimon::CheckVersion(json, kVersion);
  RunRecord record;
  json.at("runId").get_to(record.committed.run.id);
  json.at("fingerprint").get_to(record.committed.run.fingerprint);
  json.at("properties").get_to(record.committed.run.properties);
  json.at("note").get_to(record.committed.note);
  json.at("snapshotId").get_to(record.committed.snapshot_id);
  json.at("commitUser").get_to(record.commit_user);
  json.at("dataFile").get_to(record.data_file);
  // The records of an early lakepact have none.
  if (json.contains("checksum") && json["checksum"] != Checksum(record)) {
    throw Error(codes::kCorrupt, "the run record fails its checksum");
  }
  return record;
}

}  // namespace

void RepeatInSnapshot(const RunRecord& record, std::map<std::string, std::string>& in_snapshot) {
  Json rest = Json::object();
  for (const auto& [key, value] : record.committed.run.properties) {
    if (!in_snapshot.contains(key)) rest[key] = value;
  }
  std::string text = JsonText(rest);
  if (text.size() <= kMaxRepeatedBytes) in_snapshot[kRecordedProperty] = std::move(text);
}

std::string NameDigest(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string RecordPath(const paimon::Store& store, const std::string& run_id) {
  return io::Join(store.root(), fmt::format("{}/{}.json", kRecordsFolder, NameDigest(run_id)));
}

std::string SerializeRecord(const RunRecord& record) {
  Json json = ToJson(record);
  json["checksum"] = Checksum(record);
  return paimon::DumpJsonFile(json);
}

std::optional<RunRecord> ReadRecord(FileSystem& fs, const std::string& path) {
  const std::optional<std::string> text = fs.ReadIfExists(path);
  if (!text) return std::nullopt;
  try {
    return paimon::ReadJsonFile(*text, path, FromJson);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    throw Error(codes::kCorrupt, fmt::format("the run record {} is damaged", path), kWayOn);
  }
}

std::vector<FileInfo> ListRecordsIn(const paimon::Store& store, std::string_view folder) {
  std::vector<FileInfo> files = store.fs().List(io::Join(store.root(), folder));
  std::erase_if(files, [](const FileInfo& file) { return !file.path.ends_with(".json"); });
  return files;
}

std::vector<RunRecord> ReadRecordsIn(const paimon::Store& store, std::string_view folder,
                                     IfDamaged if_damaged) {
  const std::vector<FileInfo> files = ListRecordsIn(store, folder);
  std::vector<std::optional<RunRecord>> read(files.size());
  ParallelFor(files.size(), [&](size_t i) {
    try {
      read[i] = ReadRecord(store.fs(), files[i].path);
      if (read[i]) read[i]->time_ms = files[i].modified_ms;
    } catch (const Error& error) {
      const bool is_damaged =
          error.code() == codes::kCorrupt || error.code() == codes::kUnsupported;
      if (!is_damaged || if_damaged == IfDamaged::kThrow) throw;
    }
  });
  std::vector<RunRecord> records;
  for (std::optional<RunRecord>& record : read) {
    if (record) records.push_back(*std::move(record));
  }
  std::ranges::stable_sort(records, {}, [](auto& record) { return record.committed.snapshot_id; });
  return records;
}

std::vector<paimon::Snapshot> UnrecordedSnapshots(const paimon::Store& store, int64_t last,
                                                  const std::vector<RunRecord>& records) {
  std::set<int64_t> recorded;
  std::set<std::string_view> run_ids;
  for (const RunRecord& record : records) {
    recorded.insert(record.committed.snapshot_id);
    run_ids.insert(record.committed.run.id);
  }
  std::vector<paimon::Snapshot> snapshots;
  for (int64_t id = store.EarliestSnapshotId().value_or(1); id <= last; ++id) {
    if (recorded.contains(id)) continue;
    std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot) continue;
    const auto run_id = snapshot->properties.find(kRunIdProperty);
    const bool is_lost = run_id == snapshot->properties.end()
                             ? snapshot->properties.contains(kRollbackProperty)
                             : !run_ids.contains(run_id->second);
    if (is_lost) snapshots.push_back(*std::move(snapshot));
  }
  return snapshots;
}

Error MissingRecordError(const paimon::Store& store, const paimon::Snapshot& snapshot) {
  const auto id = snapshot.properties.find(kRunIdProperty);
  const std::string record =
      id == snapshot.properties.end()
          ? fmt::format("of the rollback in {}", store.SnapshotPath(snapshot.id))
          : RecordPath(store, id->second);
  return {codes::kNotFound, fmt::format("the run record {} is missing", record), kWayOn};
}

}  // namespace lakepact::table
