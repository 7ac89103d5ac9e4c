#include <gtest/gtest.h>
#include <filesystem>

#include "lakepact/iceberg/manifest.h"
#include "lakepact/iceberg/table_metadata.h"
#include "support/errors.h"
#include "support/io/path.h"

namespace lakepact::iceberg {
namespace {

using testing::Fails;

TEST(Types, RoundTripTheirNames) {
  for (const char* name : {"unknown", "timestamptz_ns", "variant", "fixed[16]", "decimal(38, 10)",
                           "geometry", "geometry(srid:3857)", "geography(OGC:CRS84, karney)"}) {
    EXPECT_EQ(ToString(ParsePrimitiveType(name).value()), name);
  }
  for (const char* name : {"", "(", "list", "fixed", "fixed(3)", "decimal(39,0)", "int(1)"}) {
    EXPECT_FALSE(ParsePrimitiveType(name)) << name;
  }
}

TEST(Transforms, KeepUnknownOnes) {
  EXPECT_EQ(Transform::Parse("bucket[16]").parameter, 16);
  for (const char* name : {"zorder", "bucket", "bucket[0]", "day[2]"}) {
    EXPECT_EQ(Transform::Parse(name).kind, Transform::Kind::kUnknown);
    EXPECT_EQ(Transform::Parse(name).ToString(), name);
  }
}

TEST(SchemaJson, RoundTripsNestedFields) {
  const std::string json =
      R"({"type":"struct","schema-id":3,"identifier-field-ids":[1],"fields":[)"
      R"({"id":1,"name":"a","required":true,"type":"long","doc":"d","initial-default":)"
      R"(9007199254740993,"write-default":1},{"id":2,"name":"m","required":false,"type":)"
      R"({"type":"map","key-id":3,"key":"string","value-id":4,"value":{"type":"list",)"
      R"("element-id":9,"element":"uuid","element-required":true},"value-required":false}}]})";
  const Schema schema = Schema::FromJson(json);
  EXPECT_EQ(schema.ToJson(), json);
  EXPECT_EQ(schema.highest_field_id(), 9);
  EXPECT_EQ(schema.FindField(9)->type.id, TypeId::kUuid);
  EXPECT_EQ(schema.FindField(5), nullptr);
}

TEST(SchemaJson, RefusesBadInput) {
  EXPECT_TRUE(Fails([] { Schema({{1, "a"}, {1, "b"}}); }, codes::kInvalidArgument, "share the id"));
  EXPECT_TRUE(Fails([] { Schema::FromJson(R"({"fields":[{"id":"x"}]})"); }, codes::kCorrupt, "id"));
  EXPECT_TRUE(Fails([] { Schema::FromJson(std::string(9999, '[')); }, codes::kCorrupt, "deeply"));
}

class Corpus : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!fs.Stat(root)) GTEST_SKIP() << root << " is absent";
  }
  TableMetadata Read(const std::string& path) {
    return TableMetadata::FromJson(fs.Read(path), path);
  }

  /// Reads the manifests of a list that lie beside it, and returns their number.
  int CheckList(const std::string& path) {
    int read = 0;
    for (ManifestFile manifest : ReadManifestList(fs, path)) {
      manifest.manifest_path = io::Join(io::Parent(path), io::BaseName(manifest.manifest_path));
      if (!fs.Stat(manifest.manifest_path)) continue;
      int added = 0;
      for (const ManifestEntry& entry : ReadManifest(fs, manifest)) {
        added += entry.status == EntryStatus::kAdded ? 1 : 0;
        EXPECT_TRUE(entry.sequence_number) << manifest.manifest_path;
        EXPECT_EQ(entry.data_file.content == FileContent::kData,
                  manifest.content == ManifestContent::kData);
      }
      EXPECT_EQ(added, manifest.added_files_count.value_or(added)) << manifest.manifest_path;
      ++read;
    }
    return read;
  }

  FileSystem& fs = LocalFileSystem();
  std::string root = "../shared/corpus/iceberg";
};

TEST_F(Corpus, TablesOfOtherWritersAreRead) {
  int manifests = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
    const std::string path = file.path().string();
    if (!path.ends_with(".metadata.json") || path.ends_with(".gz.metadata.json")) continue;
    if (path.ends_with("big_query_error/metadata/v0.metadata.json")) {
      EXPECT_TRUE(Fails([&] { Read(path); }, codes::kCorrupt, "format-version"));
      continue;
    }
    const TableMetadata table = Read(path);
    EXPECT_EQ(TableMetadata::FromJson(table.ToJson(), path).ToJson(), table.ToJson());
    for (const Snapshot& snapshot : table.snapshots) {
      const std::string list = io::Join(io::Parent(path), io::BaseName(snapshot.manifest_list));
      if (!snapshot.manifest_list.empty() && fs.Stat(list)) manifests += CheckList(list);
    }
  }
  EXPECT_GT(manifests, 30);
}

TEST_F(Corpus, JavasMetadataCasesGetJavasVerdicts) {
  const std::string prefix = root + "/iceberg-java/TableMetadata";
  EXPECT_EQ(Read(prefix + "V1Valid.json").partition_specs.at(0).fields.at(0).field_id, 1000);
  EXPECT_EQ(Read(prefix + "V2Valid.json").CurrentSnapshot()->snapshot_id, 3055729675574597004);
  EXPECT_EQ(Read(prefix + "V3ValidMinimal.json").format_version, 3);
  EXPECT_TRUE(Fails([&] { Read(prefix + "UnsupportedVersion.json"); }, codes::kUnsupported));
  for (const char* name : {"V2MissingSchemas", "V2MissingPartitionSpecs", "V2MissingSortOrder"}) {
    EXPECT_TRUE(Fails([&] { Read(prefix + name + ".json"); }, codes::kCorrupt, name));
  }
}

TEST_F(Corpus, AListWithoutAVersionKeepsItsNumbers) {
  const ManifestFile manifest =
      ReadManifestList(fs, root + "/iceberg-go/duckdb_v3_manifest_list.avro").at(0);
  EXPECT_GT(manifest.sequence_number, 0);
  EXPECT_TRUE(manifest.first_row_id);
}

}  // namespace
}  // namespace lakepact::iceberg
