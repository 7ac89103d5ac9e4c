#include "lake/paimon/buckets.h"

#include <gtest/gtest.h>

#include "lake/paimon/index.h"
#include "lake/paimon/row_writer.h"

namespace lakepact::paimon {
namespace {

int32_t HashOf(const std::vector<Datum>& key) {
  RowWriter writer(key.size());
  for (const Datum& value : key) {
    const bool is_text = std::holds_alternative<std::string>(value);
    writer.Add(value, {.root = is_text ? TypeRoot::kVarChar : TypeRoot::kInt});
  }
  return HashRow(writer.row());
}

TEST(Buckets, HashAsJavaDoes) {
  EXPECT_EQ(FixedBucket(HashOf({5}), 100), 96);
  EXPECT_EQ(FixedBucket(HashOf({5, 6}), 100), 27);
  EXPECT_EQ(FixedBucket(HashOf({5, 6, 7}), 100), 40);
  EXPECT_EQ(HashOf({-1}), 1133687267);
  EXPECT_EQ(HashOf({"abc"}), -101922419);
  EXPECT_EQ(FixedBucket(HashOf({"abc"}), 100), 19);
  EXPECT_EQ(HashOf({"hello world"}), 161593394);
}

TEST(Buckets, FillTheLowestWithRoomAndThenTakeTurns) {
  BucketFiller filler(Bucketing(
      {.fields = {{.name = "k"}},
       .primary_keys = {"k"},
       .options = {{"dynamic-bucket.target-row-num", "2"}, {"dynamic-bucket.max-buckets", "3"}}}));
  filler.Count(0, 1);
  filler.Count(1, 5);
  for (const int expected : {0, 2, 2, 0, 1, 2, 0}) EXPECT_EQ(filler.Next(), expected);
}

TEST(IndexManifest, CarriesEntriesOfOtherTypes) {
  const std::vector<IndexEntry> entries = {
      {.bucket = 3, .type = "HASH", .file_name = "a", .file_size = 8, .row_count = 2},
      {.type = "DELETION_VECTORS",
       .file_name = "b",
       .ranges = {{{.data_file = "d", .offset = 1, .length = 22, .cardinality = 4}}}},
      {.type = "FUTURE", .file_name = "c", .external_path = "/elsewhere/c"}};
  EXPECT_EQ(DecodeIndexManifest(EncodeIndexManifest(entries, avro::FindCodec("zstd").value()), "m"),
            entries);
}

}  // namespace
}  // namespace lakepact::paimon
