#include "schemas/paimon/schema.h"

#include <gtest/gtest.h>

#include "support/errors.h"

namespace lakepact::paimon {
namespace {

using testing::Fails;

std::string Respell(std::string_view text) {
  const std::optional<DataType> type = ParseDataType(text);
  return type ? ToString(*type) : "rejected";
}

TEST(Types, TakeJavasSynonymsAndDefaults) {
  EXPECT_EQ(Respell("integer not null"), "INT NOT NULL");
  EXPECT_EQ(Respell("DOUBLE PRECISION"), "DOUBLE");
  EXPECT_EQ(Respell("NUMERIC"), "DECIMAL(10, 0)");
  EXPECT_EQ(Respell("VARCHAR"), "VARCHAR(1)");
  EXPECT_EQ(Respell("VARCHAR(2147483647)"), "STRING");
  EXPECT_EQ(Respell("TIMESTAMP_LTZ(3)"), "TIMESTAMP(3) WITH LOCAL TIME ZONE");
  EXPECT_EQ(Respell("TIMESTAMP WITHOUT TIME ZONE"), "TIMESTAMP(6)");
  EXPECT_EQ(Respell("INT NOT NULL ARRAY"), "ARRAY<INT NOT NULL>");
  for (const char* bad :
       {"", "ARRAY<INT>", "DECIMAL(39)", "DECIMAL(2,3)", "CHAR(-1)", "INT(", "TIME(10)"}) {
    EXPECT_EQ(Respell(bad), "rejected") << bad;
  }
}

constexpr std::string_view kOldSchema = R"({"id":2,"highestFieldId":2,"partitionKeys":["a"],
  "primaryKeys":[],"options":{},"fields":[{"id":0,"name":"a","type":"DATE NOT NULL"},
  {"id":1,"name":"m","description":"d","type":{"type":"MAP NOT NULL","key":"STRING",
   "value":{"type":"ROW","fields":[{"id":2,"name":"x","type":"BYTES"}]}}}]})";

TEST(Schema, RoundTripsWithTheDefaultsOfOldFormats) {
  const TableSchema schema = ParseSchema(kOldSchema, "s");
  EXPECT_EQ(schema.options, (Options{{"bucket", "1"}, {"file.format", "orc"}}));
  const std::string text = SerializeSchema(schema);
  const TableSchema again = ParseSchema(text, "s");
  EXPECT_EQ(ToString(again.fields[1].type), "MAP<STRING, ROW<x BYTES>> NOT NULL");
  EXPECT_EQ(again.fields[1].description, "d");
  EXPECT_EQ(SerializeSchema(again), text);
  EXPECT_FALSE(text.contains("comment"));
}

TEST(Schema, NumbersOnlyNamedFields) {
  TableSchema schema = ParseSchema(kOldSchema, "s");
  EXPECT_EQ(AssignFieldIds(schema.fields, 1), 3);
  EXPECT_EQ(schema.fields[1].type.children[1].type.children[0].id, 3);
}

TEST(Schema, NamesTheDamagedFile) {
  for (const char* bad : {"", "[]", "{}", R"({"id":"x"})"}) {
    EXPECT_TRUE(Fails([&] { ParseSchema(bad, "schema-0"); }, codes::kCorrupt, "schema-0")) << bad;
  }
  EXPECT_TRUE(
      Fails([] { ParseSchema(R"({"version":4})", "s"); }, codes::kUnsupported, "version 4"));
}

TEST(Options, ReadUnits) {
  EXPECT_EQ(DurationOption({{"k", "2 min"}}, "k", 0), 120'000);
  EXPECT_EQ(DurationOption({{"k", "15"}}, "k", 0), 15);
  EXPECT_EQ(SizeOption({{"k", "2kb"}}, "k", 0), 2048);
  EXPECT_TRUE(
      Fails([] { DurationOption({{"k", "soon"}}, "k", 0); }, codes::kInvalidArgument, "soon"));
}

}  // namespace
}  // namespace lakepact::paimon
