#include "lake/views/publish.h"

#include <filesystem>
#include <random>

#include "fixture.h"
#include "lakepact/iceberg/bounds.h"
#include "schemas/paimon/types.h"
#include "support/base/ids.h"
#include "support/errors.h"

namespace lakepact::publish {
namespace {

using testing::Fails;

TEST(Publish, NeedsAViewAndASnapshot) {
  TestTable empty;
  EXPECT_TRUE(Publish(empty.fs, empty.root).locations.empty());
  TestTable disabled(paimon::Options{{"metadata.iceberg.storage", "disabled"}});
  disabled.Commit("a", 1);
  EXPECT_TRUE(Publish(disabled.fs, disabled.root).locations.empty());
}

TEST(Publish, DescribesFilesAsJavaSpellsThem) {
  TestTable table(
      {{"metadata.iceberg.storage", "table-location"}, {"data-file.path-directory", "data"}});
  table.folder = table.root + "/metadata";
  table.Commit("ä 100%", 7);
  EXPECT_EQ(table.Publish(), table.folder + "/v1.metadata.json");
  const iceberg::DataFile file = table.LiveFiles(table.View().snapshots.at(0)).begin()->second;
  EXPECT_TRUE(file.file_path.starts_with("file:" + table.root + "/data/part=ä 100%25/bucket-0/"));
  EXPECT_EQ(std::get<std::string>(file.partition.at(0)), "ä 100%");
  EXPECT_EQ(file.lower_bounds->at(0), std::pair(2, iceberg::SerializeBound(7)));
  EXPECT_EQ(file.null_value_counts->at(0), std::pair(2, int64_t{0}));
}

TEST(Publish, IncrementsEqualARebuild) {
  TestTable table({{"metadata.iceberg.compaction.min.file-num", "2"},
                   {"metadata.iceberg.compaction.max.file-num", "4"}});
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 40; ++i) {
    table.Commit(std::string(1, static_cast<char>('a' + random() % 4)), i, random() % 4 == 0);
    if (random() % 3 == 0) table.Publish();
  }
  table.Publish();
  table.ExpectCurrent();
  EXPECT_EQ(table.View().snapshots.size(), 40);
  EXPECT_EQ(table.CountFiles(".json"), 40);

  const auto files = table.LiveFiles(table.View().snapshots.back());
  std::filesystem::remove_all(table.folder);
  for (int id = 1; id < 40; ++id) table.fs.Delete(table.store.SnapshotPath(id));
  table.Publish();
  EXPECT_TRUE(table.LiveFiles(table.View().snapshots.at(0)) == files);
}

TEST(Publish, DeletedEntriesKeepTheirSequenceNumbers) {
  TestTable table;
  table.Commit("a", 1);
  table.Commit("b", 2);
  table.Commit("a", 3, /*overwrite=*/true);
  table.Publish();
  EXPECT_EQ(table.View().snapshots.back().summary.at("operation"), "overwrite");
  EXPECT_EQ(table.Manifests().at(0).added_snapshot_id, 2);
  const iceberg::ManifestEntry entry = ReadManifest(table.fs, table.Manifests().at(1)).at(1);
  EXPECT_EQ(entry.status, iceberg::EntryStatus::kDeleted);
  EXPECT_EQ(entry.snapshot_id, 3);
  EXPECT_EQ(entry.sequence_number, 1);
}

std::vector<size_t> ManifestCounts(const paimon::Options& options) {
  TestTable table(options);
  std::vector<size_t> counts;
  for (int i = 0; i < 6; ++i) {
    table.Commit("a", i);
    table.Publish();
    counts.push_back(table.Manifests().size());
  }
  table.ExpectCurrent();
  return counts;
}

TEST(Publish, MergesManifestsByCountAndBySize) {
  paimon::Options options = {{"metadata.iceberg.compaction.min.file-num", "3"},
                             {"metadata.iceberg.compaction.max.file-num", "5"}};
  EXPECT_EQ(ManifestCounts(options), (std::vector<size_t>{1, 2, 3, 4, 1, 2}));
  options["manifest.target-file-size"] = "4 kb";
  EXPECT_EQ(ManifestCounts(options), (std::vector<size_t>{1, 2, 1, 2, 1, 2}));
}

TEST(Publish, RetentionBoundsTheFolder) {
  TestTable table({{"snapshot.num-retained.min", "2"},
                   {"snapshot.num-retained.max", "2"},
                   {"metadata.iceberg.previous-versions-max", "3"}});
  for (int i = 0; i < 12; ++i) {
    table.Commit("a", i, /*overwrite=*/true);
    table.Publish();
  }
  table.ExpectCurrent();
  EXPECT_EQ(table.View().snapshots.size(), 2);
  EXPECT_EQ(table.CountFiles(".json"), 4);
  EXPECT_EQ(table.CountFiles(".avro"), 8);
  const std::string oldest = table.fs.Read(table.folder + "/v9.metadata.json");
  EXPECT_EQ(table.LiveFiles(iceberg::TableMetadata::FromJson(oldest, "").snapshots.back()).size(),
            1);
}

TEST(Publish, OnlyATableThatExpiresItselfHasABoundedView) {
  TestTable bounded({{"lakepact.upkeep.enabled", "true"}, {"lakepact.upkeep.grace-period", "0 s"}});
  TestTable earlier;
  for (TestTable* table : {&bounded, &earlier}) {
    table->Commit("a", 0);
    table->Publish();
    for (int i = 0; i < 109; ++i) table->Commit("a", i, /*overwrite=*/true);
    table->Publish();
    table->ExpectCurrent();
  }
  EXPECT_EQ(bounded.View().snapshots.size(), 64);
  EXPECT_EQ(bounded.CountFiles(".json"), 11);
  EXPECT_EQ(bounded.CountFiles(".avro"), 128);
  EXPECT_EQ(earlier.View().snapshots.size(), 110);
  EXPECT_EQ(earlier.CountFiles(".json"), 101);
}

TEST(Publish, LeavesALargeManifestAloneWhileSmallOnesChange) {
  TestTable table({{"metadata.iceberg.compaction.min.file-num", "2"},
                   {"metadata.iceberg.compaction.max.file-num", "4"},
                   {"snapshot.num-retained.min", "1"}});
  for (int i = 0; i < 140; ++i) table.Commit(std::to_string(i), i);
  table.Publish();
  // This takes a file from the large manifest, and must not put its successor there.
  table.Commit("7", 0, /*overwrite=*/true);
  table.Publish();
  const iceberg::ManifestFile large = table.Manifests().back();
  EXPECT_EQ(large.existing_files_count, 139);
  for (int i = 0; i < 12; ++i) {
    table.Commit("7", i, /*overwrite=*/i == 0);
    table.Publish();
    EXPECT_EQ(table.Manifests().front().manifest_path, large.manifest_path);
    EXPECT_LE(table.Manifests().size(), 3);
  }
  table.ExpectCurrent();
}

TEST(Publish, RebuildsUnderTheSameUuidAfterExpiry) {
  TestTable table;
  table.Commit("a", 1);
  table.Publish();
  iceberg::TableMetadata first = table.View();
  first.table_uuid = NewUuid();
  table.fs.Put(table.folder + "/v1.metadata.json", first.ToJson());
  for (int i = 0; i < 3; ++i) table.Commit("b", i);
  for (const int id : {1, 2}) table.fs.Delete(table.store.SnapshotPath(id));
  table.Publish();
  table.ExpectCurrent();
  EXPECT_EQ(table.View().table_uuid, first.table_uuid);
}

TEST(Publish, FollowsARollback) {
  for (const int later_commits : {0, 1, 3, 4}) {
    TestTable table;
    for (int i = 0; i < 5; ++i) table.Commit("old", i);
    table.Publish();
    table.RollBack(2);
    for (int i = 0; i < later_commits; ++i) table.Commit("new", i);
    table.Publish();
    table.ExpectCurrent();
    EXPECT_EQ(table.View().snapshots.size(), 2 + later_commits);
  }
}

TEST(Publish, ARecreatedTableGetsANewUuid) {
  TestTable table;
  for (int i = 0; i < 3; ++i) table.Commit("old", i);
  table.Publish();
  const std::string uuid = table.View().table_uuid;
  std::filesystem::remove_all(table.root);
  table.schema.time_millis = NowMillis() + 1;
  table.StoreSchema();
  table.Commit("new", 1);
  table.Publish();
  table.ExpectCurrent();
  EXPECT_NE(table.View().table_uuid, uuid);
}

TEST(Publish, ReplacesWhatJavaPublished) {
  TestTable table;
  for (int i = 0; i < 2; ++i) table.Commit("a", i);
  const std::string path = table.Publish();
  iceberg::TableMetadata java = table.View();
  java.table_uuid = NewUuid();
  for (auto& snapshot : java.snapshots) snapshot.summary = {{"operation", "append"}};
  table.fs.Put(path, java.ToJson());
  EXPECT_EQ(table.Publish(), path);
  table.ExpectCurrent();
  EXPECT_EQ(table.View().table_uuid, java.table_uuid);
  EXPECT_EQ(table.View().snapshots.size(), 2);
}

TEST(Publish, LeavesAnotherIcebergTableAlone) {
  iceberg::TableMetadata other{.schemas = {iceberg::Schema()}, .partition_specs = {{}}};
  for (const char* name : {"/v1.metadata.json", "/00000-a.metadata.json"}) {
    TestTable table;
    other.location = table.root;
    table.fs.Put(table.folder + name, other.ToJson());
    table.Commit("a", 1);
    EXPECT_TRUE(Fails([&] { table.Publish(); }, codes::kAlreadyExists, name));
    EXPECT_TRUE(Fails([&] { ValidateTable(table.fs, table.root, {}, table.schema.options); },
                      codes::kAlreadyExists));
    EXPECT_EQ(table.CountFiles(""), 1);
    EXPECT_EQ(table.fs.Read(table.folder + name), other.ToJson());
  }
}

TEST(Publish, FollowsSchemaChangesWithParquetsIds) {
  TestTable table;
  table.Commit("a", 1);
  table.Publish();
  table.schema.id = 1;
  table.schema.fields[1] = Column(2, "wide", "BIGINT");
  table.schema.fields.push_back(Column(3, "lists", "INT NOT NULL ARRAY ARRAY"));
  table.StoreSchema();
  table.Publish();
  const iceberg::TableMetadata view = table.View();
  EXPECT_EQ(view.current_schema_id, 1);
  EXPECT_EQ(view.last_column_id, paimon::ElementId(3, 2));
  EXPECT_TRUE(view.schemas.at(1).FindField(paimon::ElementId(3, 2))->required);
}

TEST(Publish, RefusesFilesThatATypeChangeMadeUnreadable) {
  TestTable table;
  table.Commit("a", 1);
  table.Publish();
  table.schema.id = 1;
  table.schema.fields[1] = Column(2, "n", "STRING");
  table.StoreSchema();
  EXPECT_TRUE(Fails([&] { table.Publish(); }, codes::kUnsupported, "\"n\" was INT"));
  table.Commit("a", 2, /*overwrite=*/true);
  table.Publish();
  table.ExpectCurrent();
}

TEST(Validate, RefusesTypesThatIcebergWouldMisread) {
  TestTable table;
  for (const char* type : {"TIME(3)", "TIMESTAMP(3)", "TIMESTAMP_LTZ(9) ARRAY", "VARIANT"}) {
    const std::vector fields = {Column(1, "c", type)};
    EXPECT_TRUE(Fails([&] { ValidateTable(table.fs, table.root, fields, table.schema.options); },
                      codes::kUnsupported, "\"c\""));
    EXPECT_NO_THROW(ValidateTable(table.fs, table.root, fields, {}));
  }
}

TEST(Validate, RefusesDottedNamesThatCollide) {
  TestTable table;
  const std::vector fields = {Column(1, "a.element", "INT"), Column(2, "a", "INT ARRAY")};
  EXPECT_TRUE(Fails([&] { ValidateTable(table.fs, table.root, fields, table.schema.options); },
                    codes::kUnsupported, "share the name \"a.element\""));
}

TEST(Validate, NamesTheBadOption) {
  const auto refuses = [](const std::string& key, const char* value, Code code) {
    paimon::Options options = {{key, value}};
    options.emplace("metadata.iceberg.storage", "hadoop-catalog");
    return Fails([&] { ValidateOptions(options); }, code, key);
  };
  EXPECT_TRUE(refuses("metadata.iceberg.storage", "jdbc-catalog", codes::kInvalidArgument));
  EXPECT_TRUE(refuses("metadata.iceberg.format-version", "4", codes::kInvalidArgument));
  EXPECT_TRUE(refuses("deletion-vectors.enabled", "true", codes::kUnsupported));
  EXPECT_TRUE(refuses("metadata.iceberg.storag", "disabled", codes::kInvalidArgument));
  EXPECT_TRUE(refuses("metadata.iceberg.manifest-compression", "lz4", codes::kInvalidArgument));
}

}  // namespace
}  // namespace lakepact::publish
