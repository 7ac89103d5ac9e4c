#include "formats/avro/container.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <array>
#include <limits>
#include <vector>

#include "support/errors.h"

namespace lakepact::avro {
namespace {

using namespace std::string_view_literals;
using ::testing::ElementsAre;
using testing::Fails;

constexpr std::string_view kSchema = R"({"type":"record","name":"row","namespace":"a.b","fields":[
  {"name":"tags","type":{"type":"map","values":{"type":"fixed","name":"pair","size":2}}},
  {"name":"again","type":["null","a.b.pair"]},
  {"name":"ratio","type":"double"},
  {"name":"items","type":{"type":"array","items":["null","long"]}},
  {"name":"number","type":"long","field-id":7},
  {"name":"text","type":["null","string"]}]})";

std::string WriteRows(Codec codec, int count) {
  ContainerWriter writer(kSchema, codec, {{"note", std::string("a\0b"sv)}});
  for (int i = 0; i < count; ++i) {
    Encoder& out = writer.NextRecord();
    out.Array(std::array{"k", "l"}, [&](const char* key) {
      out.Bytes(key);
      out.Fixed("xy");
    });
    if (out.Present(i % 2 == 0)) out.Fixed("zz");
    out.Double(i / 2.0);
    out.Array(std::array<std::optional<int64_t>, 2>{std::nullopt, i},
              [&](std::optional<int64_t> item) { out.OptionalLong(item); });
    out.Long(-i);
    if (out.Present(i % 3 == 0)) out.Bytes("text");
  }
  return writer.Finish();
}

std::vector<int64_t> ReadNumbers(std::string bytes) {
  std::vector<int64_t> numbers;
  ContainerReader(std::move(bytes), "rows.avro").ForEach([&](Value record) {
    record.Fields([&](const Field& field, Value value) {
      if (field.id == 7) numbers.push_back(value.Long());
    });
  });
  return numbers;
}

TEST(Encoding, MatchesTheSpecification) {
  Encoder out;
  for (const int value : {0, -1, 1, -64, 64}) out.Long(value);
  out.Bytes("foo");
  out.Float(1);
  EXPECT_EQ(out.bytes(), "\x00\x01\x02\x7f\x80\x01\006foo\x00\x00\x80\x3f"sv);
}

TEST(Encoding, RoundTripsTheExtremes) {
  for (const int64_t value :
       {std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max()}) {
    Encoder out;
    out.Long(value);
    EXPECT_EQ(Decoder(out.bytes()).Long(), value);
    EXPECT_TRUE(Fails([&] { Decoder(out.bytes()).Int(); }, codes::kCorrupt, "32 bits"));
  }
}

TEST(Decoder, RefusesLengthsBeyondItsInput) {
  EXPECT_TRUE(Fails([] { Decoder(std::string(11, '\xff')).Long(); }, codes::kCorrupt, "64 bits"));
  EXPECT_TRUE(Fails([] { Decoder("\x01").Bytes(); }, codes::kCorrupt));
  EXPECT_TRUE(Fails([] { Decoder("\x7e").Bytes(); }, codes::kCorrupt));
  EXPECT_TRUE(Fails([] { Decoder("\xfe\xff\xff\x7f").BlockCount(); }, codes::kCorrupt));
}

TEST(Value, ReadsAndSkipsBlocksThatCarryTheirSize) {
  const Schema schema = Schema::Parse(R"({"type":"array","items":"int"})");
  constexpr auto kBytes = "\x03\x04\x02\x04\x02\x06\x00"sv;
  Decoder in(kBytes);
  std::vector<int> items;
  Value(in, schema.root()).Items([&](Value item) { items.push_back(item.Int()); });
  EXPECT_THAT(items, ElementsAre(1, 2, 3));

  Decoder skipped(kBytes);
  Value(skipped, schema.root()).Skip();
  EXPECT_EQ(skipped.remaining(), 0);
}

TEST(Value, SkipsAHugeArrayOfNothingAtOnce) {
  const Schema schema = Schema::Parse(R"({"type":"array","items":"null"})");
  Encoder out;
  out.Long(std::numeric_limits<int64_t>::max());
  out.Long(0);
  Decoder in(out.bytes());
  Value(in, schema.root()).Skip();
  EXPECT_EQ(in.remaining(), 0);
}

TEST(Schema, AssignsIdsOnlyWhereThereAreNone) {
  Schema schema = Schema::Parse(kSchema);
  schema.AssignIds(std::to_array<NamedId>({{"number", 1}, {"text", 2}}));
  EXPECT_EQ(schema.root().Require("number").id, 7);
  EXPECT_EQ(schema.root().Find(2)->name, "text");
  EXPECT_EQ(schema.root().Require("again").type->NonNull().size, 2);
}

TEST(Schema, RefusesRecursionAndDeepNesting) {
  const auto fails = [](const std::string& json, std::string_view words) {
    return Fails([&] { Schema::Parse(json); }, codes::kCorrupt, words);
  };
  EXPECT_TRUE(fails(R"({"type":"record","name":"r","fields":[{"name":"f","type":"r"}]})", "recur"));
  EXPECT_TRUE(fails(std::string(100000, '['), "deeply"));
  EXPECT_TRUE(fails(R"({"type":"fixed","name":"f","size":-1})", "size"));
  EXPECT_TRUE(fails("{", "JSON"));
}

using EachCodec = ::testing::TestWithParam<Codec>;
INSTANTIATE_TEST_SUITE_P(Container, EachCodec,
                         ::testing::Values(Codec::kNull, Codec::kDeflate, Codec::kSnappy,
                                           Codec::kZstandard));

TEST_P(EachCodec, RoundTripsManyBlocksAndTheHeader) {
  const std::string bytes = WriteRows(GetParam(), 10000);
  const std::vector<int64_t> numbers = ReadNumbers(bytes);
  ASSERT_EQ(numbers.size(), 10000);
  for (int i = 0; i < 10000; ++i) ASSERT_EQ(numbers[i], -i);

  const ContainerReader reader(bytes, "rows.avro");
  EXPECT_EQ(reader.metadata().at("avro.schema"), kSchema);
  EXPECT_EQ(reader.metadata().at("note"), "a\0b"sv);
}

TEST_P(EachCodec, NamesTheFileWhenItIsCutShort) {
  const std::string bytes = WriteRows(GetParam(), 5);
  const size_t header_size = WriteRows(GetParam(), 0).size();
  for (size_t size = 0; size < bytes.size(); ++size) {
    if (size == header_size) continue;
    ASSERT_TRUE(Fails([&] { ReadNumbers(bytes.substr(0, size)); }, codes::kCorrupt, "rows.avro"));
  }
}

TEST_P(EachCodec, SurvivesAnyChangedByte) {
  const std::string bytes = WriteRows(GetParam(), 5);
  for (size_t i = 0; i < bytes.size(); ++i) {
    for (const int mask : {0x01, 0x80, 0xff}) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(damaged[i] ^ mask);
      try {
        EXPECT_LE(ReadNumbers(damaged).size(), 5);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), ::testing::HasSubstr("rows.avro"));
      }
    }
  }
}

TEST(Codec, LimitsTheDecompressedSize) {
  const std::string frame = Compress(Codec::kZstandard, std::string(kMaxBlockSize / 64, 'x'));
  std::string frames;
  for (int i = 0; i < 65; ++i) frames += frame;
  std::string buffer;
  EXPECT_TRUE(
      Fails([&] { Decompress(Codec::kZstandard, frames, buffer); }, codes::kCorrupt, "MiB"));
}

}  // namespace
}  // namespace lakepact::avro
