#include "lake/paimon/table/reader_holds.h"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/tags.h"
#include "schemas/paimon/json_file.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kHoldVersion = 1;
constexpr std::string_view kReadersFolder = "lakepact/readers";
constexpr std::string_view kSparedFolder = "lakepact/spared";

std::string HoldPath(const paimon::Store& store, std::string_view reader, HoldKind kind) {
  return io::Join(store.root(), fmt::format("{}/{}-{}.json", kReadersFolder, NameOf(kind),
                                            NameDigest(reader).substr(0, 32)));
}

std::string SparedPath(const paimon::Store& store, std::string_view name) {
  return io::Join(store.root(), fmt::format("{}/{}.json", kSparedFolder, io::BaseName(name)));
}

ReaderHold HoldFromJson(const Json& json) {
  paimon::CheckVersion(json, kHoldVersion);
  const bool is_load = json.at("kind").get<std::string>() == NameOf(HoldKind::kLoad);
  return {.reader = json.at("reader").get<std::string>(),
          .kind = is_load ? HoldKind::kLoad : HoldKind::kReplay,
          .since = json.at("since").get<int64_t>(),
          .snapshots = json.at("snapshots").get<std::set<int64_t>>(),
          .files = json.at("files").get<std::set<std::string>>(),
          .time_millis = json.at("timeMillis").get<int64_t>()};
}

std::optional<ReaderHold> ReadHold(FileSystem& fs, const std::string& path) {
  const std::optional<std::string> text = fs.ReadIfExists(path);
  if (!text) return std::nullopt;
  try {
    return paimon::ReadJsonFile(*text, path, HoldFromJson);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    throw Error(codes::kCorrupt, error.what(), "restore it, or delete it to release that hold");
  }
}

}  // namespace

std::string_view NameOf(HoldKind kind) { return kind == HoldKind::kLoad ? "load" : "replay"; }

std::string ReaderName(const paimon::Store& source, std::string_view target) {
  constexpr std::string_view kSuffix = ".db";
  std::string_view database = io::Parent(target);
  if (!database.ends_with(kSuffix) ||
      io::Parent(database) != io::Parent(io::Parent(source.root()))) {
    return EscapeInvalidUtf8(target);
  }
  database.remove_suffix(kSuffix.size());
  return EscapeInvalidUtf8(fmt::format("{}.{}", io::BaseName(database), io::BaseName(target)));
}

std::optional<ReaderHold> FindHold(const paimon::Store& store, std::string_view reader,
                                   HoldKind kind) {
  return ReadHold(store.fs(), HoldPath(store, reader, kind));
}

std::vector<ReaderHold> ListHolds(const paimon::Store& store) {
  const std::string folder = io::Join(store.root(), kReadersFolder);
  std::vector<ReaderHold> holds;
  for (const std::string& name : store.fs().ListNames(folder)) {
    if (!name.ends_with(".json")) continue;
    if (auto hold = ReadHold(store.fs(), io::Join(folder, name))) holds.push_back(*std::move(hold));
  }
  std::ranges::sort(holds, {},
                    [](const ReaderHold& hold) { return std::tie(hold.reader, hold.kind); });
  return holds;
}

void PutHold(const paimon::Store& store, const ReaderHold& hold) {
  Json json;
  json["version"] = kHoldVersion;
  json["reader"] = hold.reader;
  json["kind"] = NameOf(hold.kind);
  json["since"] = hold.since;
  json["snapshots"] = hold.snapshots;
  json["files"] = hold.files;
  json["timeMillis"] = NowMillis();
  store.fs().Put(HoldPath(store, hold.reader, hold.kind), paimon::DumpJsonFile(json));
}

bool ReleaseHold(const paimon::Store& store, std::string_view reader, HoldKind kind) {
  const std::string path = HoldPath(store, reader, kind);
  if (!store.fs().Stat(path)) return false;
  store.fs().Delete(path);
  return true;
}

std::optional<paimon::Snapshot> FindKeptSnapshot(const paimon::Store& store, int64_t id) {
  if (std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id)) return snapshot;
  return paimon::FindTag(store, paimon::KeptSnapshotTag(id));
}

void NoteSparedFile(const paimon::Store& store, const paimon::DataFileMeta& file) {
  Json json;
  json["version"] = kHoldVersion;
  json["name"] = file.file_name;
  json["size"] = file.file_size;
  json["rows"] = file.row_count;
  json["schemaId"] = file.schema_id;
  store.fs().Put(SparedPath(store, paimon::FirstName(file.file_name)), paimon::DumpJsonFile(json));
}

std::optional<paimon::DataFileMeta> FindSparedFile(const paimon::Store& store,
                                                   std::string_view name) {
  const std::string path = SparedPath(store, name);
  const std::optional<std::string> text = store.fs().ReadIfExists(path);
  if (!text) return std::nullopt;
  return paimon::ReadJsonFile(*text, path, [](const Json& json) {
    paimon::CheckVersion(json, kHoldVersion);
    return paimon::DataFileMeta{
        .file_name = std::string(io::BaseName(json.at("name").get<std::string>())),
        .file_size = json.at("size").get<int64_t>(),
        .row_count = json.at("rows").get<int64_t>(),
        .schema_id = json.at("schemaId").get<int64_t>(),
        .value_stats_cols = std::vector<std::string>()};
  });
}

void ForgetSparedFiles(const paimon::Store& store, const std::set<std::string>& held) {
  const std::string folder = io::Join(store.root(), kSparedFolder);
  for (const std::string& note : store.fs().ListNames(folder)) {
    if (!note.ends_with(".json") || held.contains(note.substr(0, note.rfind('.')))) continue;
    store.fs().Delete(io::Join(folder, note));
  }
}

}  // namespace lakepact::table
