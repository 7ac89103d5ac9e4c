#include "fixture.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "lake/paimon/commit.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/stats.h"
#include "lake/views/publish.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::publish {

DataField Column(int id, std::string name, std::string_view type) {
  return {.id = id, .name = std::move(name), .type = ParseDataType(type).value()};
}

TestTable::TestTable(const paimon::Options& options)
    : schema{.fields = {Column(1, "part", "STRING"), Column(2, "n", "INT")},
             .highest_field_id = 2,
             .partition_keys = {"part"},
             .options = options,
             .time_millis = 1} {
  schema.options.emplace("metadata.iceberg.storage", "hadoop-catalog");
  StoreSchema();
}

void TestTable::StoreSchema() { fs.Put(store.SchemaPath(schema.id), ToJson(schema).dump()); }

void TestTable::Commit(const std::string& part, int n, bool overwrite) {
  const std::vector<Datum> partition = {part};
  paimon::ManifestEntry entry{
      .partition = paimon::SerializeRow(partition, std::vector{schema.fields[0].type}),
      .file = {.file_name = "data-" + NewUuid() + ".parquet",
               .file_size = 100,
               .row_count = 3,
               .schema_id = schema.id}};
  std::vector<paimon::ColumnStats> stats(schema.fields.size());
  if (schema.fields[1].type.root == TypeRoot::kInt) stats[1] = {n, n, 0};
  paimon::StatsWriter(schema).Write(stats, entry.file);
  paimon::CommitRequest request{.added = {entry}, .user = NewUuid()};
  if (overwrite) request.replaced.emplace().push_back({Datum(part)});
  paimon::Commit(store, schema, request);
}

void TestTable::RollBack(int64_t id) {
  for (int64_t newer = *store.LatestSnapshotId(); newer > id; --newer) {
    fs.Delete(store.SnapshotPath(newer));
  }
  store.WriteLatestHint(id);
}

std::string TestTable::Publish() {
  return publish::Publish(fs, root).Of(publish::kIcebergView).value();
}

iceberg::TableMetadata TestTable::View() {
  const std::string path =
      folder + "/v" + fs.Read(folder + "/version-hint.text") + ".metadata.json";
  return iceberg::TableMetadata::FromJson(fs.Read(path), path);
}

std::vector<iceberg::ManifestFile> TestTable::Manifests() {
  return iceberg::ReadManifestList(fs, View().CurrentSnapshot()->manifest_list);
}

std::map<std::string, iceberg::DataFile> TestTable::LiveFiles(const iceberg::Snapshot& snapshot) {
  std::map<std::string, iceberg::DataFile> files;
  for (const auto& manifest : iceberg::ReadManifestList(fs, snapshot.manifest_list)) {
    for (const auto& entry : iceberg::ReadManifest(fs, manifest)) {
      if (!entry.is_live()) continue;
      EXPECT_TRUE(files.emplace(entry.data_file.file_path, entry.data_file).second);
    }
  }
  return files;
}

int TestTable::CountFiles(std::string_view suffix) {
  return static_cast<int>(std::ranges::count_if(
      fs.ListNames(folder), [&](const std::string& name) { return name.ends_with(suffix); }));
}

void TestTable::ExpectCurrent() {
  const iceberg::TableMetadata view = View();
  const int64_t latest = *store.LatestSnapshotId();
  EXPECT_EQ(view.current_snapshot_id, latest);
  EXPECT_FALSE(fs.Stat(folder + "/v" + std::to_string(latest + 1) + ".metadata.json"));
  const paimon::DataPaths paths("file:" + root, schema);
  for (const iceberg::Snapshot& snapshot : view.snapshots) {
    std::set<std::string> expected;
    for (const auto& entry : store.LiveEntries(store.FindSnapshot(snapshot.snapshot_id).value())) {
      expected.insert(paths.FilePath(entry));
    }
    std::set<std::string> listed;
    for (const auto& [path, file] : LiveFiles(snapshot)) listed.insert(path);
    EXPECT_EQ(listed, expected) << "snapshot " << snapshot.snapshot_id;
    EXPECT_EQ(snapshot.summary.at("total-records"), std::to_string(3 * expected.size()));
  }
}

}  // namespace lakepact::publish
