#include "lakepact/iceberg/manifest.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <cmath>

#include "formats/avro/container.h"
#include "lakepact/iceberg/bounds.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::iceberg {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using testing::Fails;

ManifestOptions Options(int version) {
  return {.format_version = version,
          .schema = Schema({{1, "a", Type::Decimal(20, 2)},
                            {2, "b", {TypeId::kDouble}},
                            {3, "c", {TypeId::kTimestampTz}}}),
          .spec = {5,
                   {{1, 1000, "1 größe"},
                    {9, 1001, "dropped"},
                    {2, 1002, "b"},
                    {3, 1003, "c.day", Transform::Parse("day")}}},
          .snapshot_id = 77,
          .sequence_number = version == 1 ? 0 : 8};
}

DataFile FileIn(std::vector<Datum> partition) {
  return {.file_path = "a",
          .spec_id = 5,
          .partition = std::move(partition),
          .record_count = 10,
          .file_size_in_bytes = 100};
}

class Manifest : public ::testing::TestWithParam<int> {
 protected:
  ManifestFile Write(const std::vector<ManifestEntry>& entries, int version) {
    ManifestWriter writer(Options(version));
    for (const ManifestEntry& entry : entries) writer.Add(entry);
    return writer.Finish(fs, dir / "m.avro");
  }
  FileSystem& fs = LocalFileSystem();
  testing::TempDir dir;
};
INSTANTIATE_TEST_SUITE_P(Version, Manifest, ::testing::Values(1, 2, 3));

TEST_P(Manifest, RoundTripsEveryField) {
  const int version = GetParam();
  DataFile file = FileIn({Int128{-129}, {}, 1.5, -1});
  file.column_sizes = {{{3, 30}, {1, 10}}};
  file.value_counts.emplace();
  file.nan_value_counts = {{{2, 0}}};
  file.lower_bounds = {{{1, ""}}};
  file.upper_bounds = {{{1, "\0\xff"s}}};
  file.key_metadata = "key";
  file.split_offsets = {{4, 50}};
  file.sort_order_id = 0;
  if (version == 1) file.block_size_in_bytes = 64;
  if (version > 1) file.equality_ids = {{1, 2}};
  if (version > 1) file.referenced_data_file = "b";
  if (version > 2) file.first_row_id = file.content_offset = file.content_size_in_bytes = 4;
  const ManifestEntry entry{EntryStatus::kExisting, 70, 0, 0, file};

  const ManifestFile manifest = Write({entry}, version);
  EXPECT_EQ(ReadManifest(fs, manifest), std::vector{entry});
  EXPECT_EQ(manifest.manifest_length, fs.Stat(manifest.manifest_path)->size);
  EXPECT_EQ(manifest.min_sequence_number, 0);

  const DataFile bare = ReadManifest(fs, manifest, {.column_stats = false}).at(0).data_file;
  EXPECT_FALSE(bare.column_sizes || bare.lower_bounds);
  EXPECT_EQ(bare.split_offsets, file.split_offsets);

  for (const bool legacy : {false, true}) {
    const std::string path = dir / (legacy ? "legacy" : "list");
    WriteManifestList(fs, path, {&manifest, 1},
                      {.format_version = version, .legacy_names = legacy});
    EXPECT_EQ(ReadManifestList(fs, path), std::vector{manifest});
    EXPECT_EQ(fs.Read(path).contains("added_data_files_count"), legacy);
  }
}

TEST_F(Manifest, AddedEntriesInherit) {
  const DataFile file = FileIn({{}, {}, {}, {}});
  ManifestFile manifest =
      Write({{.data_file = file}, {EntryStatus::kDeleted, 77, 2, 2, file}, {.data_file = file}}, 3);
  EXPECT_EQ(manifest.min_sequence_number, 8);
  EXPECT_EQ(manifest.deleted_rows_count, 10);
  manifest.first_row_id = 100;
  const std::vector<ManifestEntry> entries = ReadManifest(fs, manifest);
  EXPECT_EQ(entries[0].snapshot_id, 77);
  EXPECT_EQ(entries[0].sequence_number, 8);
  EXPECT_EQ(entries[1].sequence_number, 2);
  EXPECT_EQ(entries[2].data_file.first_row_id, 110);
}

TEST_F(Manifest, SummarisesPartitionsWithoutNan) {
  const ManifestFile manifest = Write({{.data_file = FileIn({Int128{128}, {}, 0.0, {}})},
                                       {.data_file = FileIn({{}, {}, std::nan(""), {}})},
                                       {.data_file = FileIn({Int128{-1}, {}, -0.0, {}})}},
                                      2);
  EXPECT_THAT(
      manifest.partitions,
      ElementsAre(PartitionSummary{true, false, "\xff", "\0\x80"s}, PartitionSummary{true, false},
                  PartitionSummary{false, true, SerializeBound(-0.0), SerializeBound(0.0)},
                  PartitionSummary{true, false}));
}

TEST_F(Manifest, HeaderHasWhatStrictReadersNeed) {
  const avro::ContainerReader reader(fs.Read(Write({}, 2).manifest_path), "m");
  EXPECT_TRUE(Schema::FromJson(reader.metadata().at("schema")).SameSchema(Options(2).schema));
  EXPECT_TRUE(reader.metadata().at("partition-spec").starts_with("[{"));
  EXPECT_EQ(reader.metadata().at("partition-spec-id"), "5");
  EXPECT_EQ(reader.metadata().at("content"), "data");
  const avro::Field& first = reader.schema().root().Find(2)->type->Find(102)->type->fields.at(0);
  EXPECT_EQ(first.name, "_1_x20gr_xF6_xDFe");
  EXPECT_EQ(first.type->NonNull().size, 9);
}

TEST_F(Manifest, RefusesEntriesThatDoNotFit) {
  const auto refuses = [&](const ManifestEntry& entry, std::string_view words) {
    return Fails([&] { Write({entry}, 2); }, codes::kInvalidArgument, words);
  };
  EXPECT_TRUE(refuses({.data_file = FileIn({})}, "0 values for 4 fields"));
  EXPECT_TRUE(refuses({.data_file = FileIn({Int128{1} << 100, {}, {}, {}})}, "decimal(20, 2)"));
  EXPECT_TRUE(refuses({.status = EntryStatus::kExisting}, "sequence number"));
  EXPECT_TRUE(refuses({.data_file = {.content = FileContent::kEqualityDeletes}}, "share"));
}

TEST_F(Manifest, IsNotAManifestList) {
  const std::string path = Write({}, 2).manifest_path;
  EXPECT_TRUE(Fails([&] { ReadManifestList(fs, path); }, codes::kCorrupt, "m.avro"));
}

TEST(Bounds, UseTheSpecifiedBytes) {
  EXPECT_EQ(SerializeBound(int32_t{34}), "\x22\0\0\0"s);
  EXPECT_EQ(SerializeBound(Int128{0}), "\0"s);
  EXPECT_EQ(SerializeBound(Int128{-128}), "\x80");
  EXPECT_EQ(SerializeBound(Int128{-129}), "\xff\x7f");
  EXPECT_TRUE(DeserializeBound("\xff\x7f", Type::Decimal(9, 2)) == Datum(Int128{-129}));
  EXPECT_TRUE(BoundLess("z"s, "\xc3\xa4"s));
}

TEST(Bounds, FollowPromotions) {
  EXPECT_TRUE(DeserializeBound(SerializeBound(-5), {TypeId::kLong}) == Datum(int64_t{-5}));
  EXPECT_TRUE(DeserializeBound(SerializeBound(1.5F), {TypeId::kDouble}) == Datum(1.5));
  EXPECT_TRUE(DeserializeBound(SerializeBound(1), {TypeId::kTimestamp}) ==
              Datum(int64_t{86'400'000'000}));
  EXPECT_TRUE(Fails([] { DeserializeBound("abc", {TypeId::kLong}); }, codes::kCorrupt, "3 bytes"));
}

}  // namespace
}  // namespace lakepact::iceberg
