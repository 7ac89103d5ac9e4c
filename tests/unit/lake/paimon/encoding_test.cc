#include <fmt/format.h>
#include <gtest/gtest.h>

#include "formats/avro/container.h"
#include "lake/paimon/manifest_codec.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/stats.h"
#include "support/errors.h"

namespace lakepact::paimon {
namespace {

using testing::Fails;

// The row of one field, without its count.
std::string Hex(const Datum& value, std::string_view type_name) {
  const DataType type = ParseDataType(type_name).value();
  const std::string row = SerializeRow({&value, 1}, {&type, 1});
  EXPECT_TRUE(DeserializeRow(row, {&type, 1}).at(0) == value) << type_name;
  EXPECT_TRUE(IsNull(value) ||
              Fails([&] { DeserializeRow(row.substr(0, 19), {&type, 1}); }, codes::kCorrupt));
  std::string hex;
  for (size_t i = 4; i < row.size(); ++i) {
    hex += fmt::format("{}{:02x}", i > 4 && i % 8 == 4 ? " " : "", static_cast<uint8_t>(row[i]));
  }
  return hex;
}

TEST(BinaryRow, HasJavasBytes) {
  EXPECT_EQ(EmptyRow(), SerializeRow({}, {}));
  EXPECT_EQ(Hex(5, "INT"), "0000000000000000 0500000000000000");
  EXPECT_EQ(Hex(-1, "INT"), "0000000000000000 ffffffff00000000");
  EXPECT_EQ(Hex(-1, "TINYINT"), "0000000000000000 ff00000000000000");
  EXPECT_EQ(Hex("abc", "STRING"), "0000000000000000 6162630000000083");
  EXPECT_EQ(Hex("hello world", "STRING"),
            "0000000000000000 0b00000010000000 68656c6c6f20776f 726c640000000000");
  EXPECT_EQ(Hex(Int128{128}, "DECIMAL(20, 2)"),
            "0000000000000000 0200000010000000 0080000000000000 0000000000000000");
  EXPECT_EQ(Hex(Int128{-129}, "DECIMAL(20, 2)"),
            "0000000000000000 0200000010000000 ff7f000000000000 0000000000000000");
  EXPECT_EQ(Hex(int64_t{-1}, "TIMESTAMP(6)"), "0000000000000000 583e0f0010000000 ffffffffffffffff");
  EXPECT_EQ(Hex({}, "TIMESTAMP(6)"), "0001000000000000 0000000010000000 0000000000000000");
}

TableSchema OneColumn(std::string_view type, Options options = {}) {
  return {.fields = {{.name = "p", .type = ParseDataType(type).value()}},
          .partition_keys = {"p"},
          .options = std::move(options)};
}

std::string Folder(const Datum& value, std::string_view type, const char* legacy = "true") {
  return DataPaths("/t", OneColumn(type, {{"partition.legacy-name", legacy}}))
      .PartitionPath({&value, 1});
}

TEST(Paths, SpellPartitionsAsJavaDoes) {
  constexpr int64_t kTen = 1'704'103'200'000'000;
  EXPECT_EQ(Folder("../a b=é", "STRING"), "p=..%2Fa b%3Dé");
  EXPECT_EQ(Folder(" \u3000", "STRING"), "p=__DEFAULT_PARTITION__");
  EXPECT_EQ(Folder({}, "INT"), "p=__DEFAULT_PARTITION__");
  EXPECT_EQ(Folder(19723, "DATE"), "p=19723");
  EXPECT_EQ(Folder(19723, "DATE", "false"), "p=2024-01-01");
  EXPECT_EQ(Folder(Int128{-5}, "DECIMAL(5, 2)"), "p=-0.05");
  EXPECT_EQ(Folder(kTen, "TIMESTAMP"), "p=2024-01-01T10%3A00");
  EXPECT_EQ(Folder(kTen + 120'000, "TIMESTAMP"), "p=2024-01-01T10%3A00%3A00.120");
  EXPECT_EQ(Folder(int64_t{-1}, "TIMESTAMP"), "p=1969-12-31T23%3A59%3A59.999999");
  EXPECT_EQ(Folder(kTen, "TIMESTAMP(4)", "false"), "p=2024-01-01 10%3A00%3A00.0000");
  EXPECT_TRUE(Fails([] { Folder(1.0, "DOUBLE"); }, codes::kUnsupported, "DOUBLE"));
}

ColumnStats Stored(const char* mode, const char* min, const char* max) {
  const TableSchema schema = OneColumn("STRING", {{"metadata.stats-mode", mode}});
  DataFileMeta file;
  StatsWriter(schema).Write({{.min = min, .max = max, .null_count = 1}}, file);
  return ReadValueStats(file, schema).at(0);
}

TEST(Stats, StillEncloseTheValuesWhenTruncated) {
  EXPECT_TRUE((Stored("truncate(2)", "ééé", "ééé") == ColumnStats{"éé", "éê", 1}));
  EXPECT_TRUE((Stored("truncate(2)", "a", "ab") == ColumnStats{"a", "ab", 1}));
  EXPECT_TRUE((Stored("truncate(2)", "a", "a\U0010ffffz") == ColumnStats{"a", "b", 1}));
  EXPECT_TRUE((Stored("truncate(1)", "a", "\U0010ffffz") == ColumnStats{.null_count = 1}));
  EXPECT_TRUE((Stored("counts", "a", "b") == ColumnStats{.null_count = 1}));
  EXPECT_TRUE(Stored("none", "a", "b") == ColumnStats{});
}

TEST(Manifests, KeepEveryField) {
  const std::vector<ManifestEntry> entries = {
      {.kind = FileKind::kDelete,
       .bucket = 3,
       .total_buckets = 4,
       .file = {.file_name = "f",
                .file_size = 1,
                .row_count = 2,
                .min_key = "a",
                .max_key = "b",
                .key_stats = {.null_counts = std::nullopt},
                .value_stats = {.null_counts = {{5, std::nullopt}}},
                .min_sequence_number = 6,
                .max_sequence_number = 7,
                .schema_id = 8,
                .level = 5,
                .extra_files = {"f.index"},
                .creation_time = 9,
                .delete_row_count = 10,
                .embedded_index = "i",
                .file_source = 1,
                .value_stats_cols = std::vector<std::string>(),
                .external_path = "/x/f",
                .first_row_id = 11,
                .write_cols = std::vector<std::string>{"c"}}},
      {.file = {.file_name = "g"}}};
  std::span<const ManifestEntry> rest = entries;
  EXPECT_TRUE(DecodeManifest(EncodeManifest(rest, avro::Codec::kZstandard, 1 << 20), "m") ==
              entries);
}

TEST(Manifests, ReadOldWrappersAndNoticeNewFields) {
  avro::ContainerWriter writer(
      R"(["null",{"type":"record","name":"r","fields":[{"name":"_FILE","type":["null",
      {"type":"record","name":"f","fields":[{"name":"_NEW","type":"long"},
      {"name":"_FILE_NAME","type":"string"}]}]}]}])",
      avro::Codec::kNull);
  avro::Encoder& out = writer.NextRecord();
  out.Present(true);
  out.Present(true);
  out.Long(7);
  out.Bytes("name");
  const ManifestEntry entry = DecodeManifest(writer.Finish(), "m").at(0);
  EXPECT_EQ(entry.file.file_name, "name");
  EXPECT_TRUE(entry.has_unknown_fields);
}

}  // namespace
}  // namespace lakepact::paimon
