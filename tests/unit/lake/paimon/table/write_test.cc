#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include "lake/paimon/commit.h"
#include "lake/paimon/stats.h"
#include "lake/rows/file_schema.h"
#include "unit/lake/paimon/table/fixture.h"

namespace lakepact::table {
namespace {

TEST(Write, OverwritesTheWrittenOrTheNamedPartitions) {
  TestTable t;
  t.definition.partition_keys = {"p"};
  t.Put(R"([[1, "a"], [2, "b"], [3, null]])");
  t.Put(R"([[4, "a"]])", {}, {.overwrite = true});
  t.Put("[]", {}, {.overwrite = true});
  EXPECT_EQ(t.Read(), (Rows{"2|b", "3|null", "4|a"}));
  t.Put("[]", {}, {.partition = {{"p", "b"}}, .overwrite = true});
  t.Put("[]", {}, {.partition = {{"p", "__DEFAULT_PARTITION__"}}, .overwrite = true});
  EXPECT_TRUE(
      Fails([&] { t.Put(R"([[5, "c"]])", {}, {.partition = {{"p", "a"}}, .overwrite = true}); },
            codes::kInvalidArgument, "outside the partition p=a"));
  EXPECT_EQ(t.Read(), Rows{"4|a"});
}

TEST(Write, ReadsTypedPartitionValues) {
  TestTable t;
  t.definition = {
      .fields = {Column("d", "DATE"), Column("n", "DECIMAL(5, 2)"), Column("t", "TIMESTAMP_LTZ")},
      .partition_keys = {"d", "n", "value(t)"}};
  t.Put(R"([[1, "1.50", 60000000], [2, "1.50", 60000000]])");
  t.Put("[]", {},
        {.partition = {{"d", "1970-01-02"}, {"n", "1.5"}, {"t", "1970-01-01T00:01"}},
         .overwrite = true});
  ASSERT_EQ(t.Read().size(), 1U);
  EXPECT_TRUE(t.Read()[0].starts_with("1970-01-03"));
  EXPECT_TRUE(Fails([&] { t.Put("[]", {}, {.partition = {{"d", "today"}}}); },
                    codes::kInvalidArgument, "today"));
}

TEST(Write, MergesManifestsAsCommitsArrive) {
  TestTable appended;
  TestTable replaced;
  for (int i = 0; i < 70; ++i) {
    appended.Put(fmt::format(R"([[{}, "a"]])", i));
    replaced.Put(fmt::format(R"([[{}, "a"]])", i), {}, {.overwrite = true});
  }
  EXPECT_EQ(appended.Read().size(), 70U);
  EXPECT_EQ(replaced.Read(), Rows{"69|a"});
  for (const paimon::Store* store : {&appended.store, &replaced.store}) {
    EXPECT_LE(store->ReadAllManifests(*store->LatestSnapshot()).size(), 31U);
  }
}

TEST(Write, LeavesNothingUntilItCommits) {
  TestTable t;
  t.definition.partition_keys = {"p"};
  Table table = t.Bind();
  auto write = table.BeginWrite({});
  write->Add(Batch(t.definition, R"([[1, "a"]])"));
  write->Prepare();
  EXPECT_EQ(t.CountFiles(""), 1);
  write.reset();
  EXPECT_TRUE(LocalFileSystem().ListNames(t.dir.path()).empty());
  EXPECT_EQ(t.Put("[]").snapshot_id, 1);
  EXPECT_TRUE(t.Bind().Publish());
}

TEST(Write, GivesNoBoundsToAColumnWithNan) {
  TestTable t;
  t.definition.fields = {Column("x", "DOUBLE"), Column("y", "DOUBLE")};
  t.Put("[[1, 1], [NaN, 2]]");
  const auto stats = ReadValueStats(t.store.LiveEntries(*t.store.LatestSnapshot()).at(0).file,
                                    t.store.ReadSchema(0));
  EXPECT_TRUE(IsNull(stats[0].max));
  EXPECT_TRUE(stats[1].max == Datum(2.0));
}

TEST(Write, NumbersNestedFieldsAndAllowsNullParentsOfRequiredOnes) {
  TestTable t;
  t.definition.fields = {
      Nested("s", TypeRoot::kRow, {Column("x", "INT NOT NULL")}),
      Nested("m", TypeRoot::kMap, {Column("", "STRING"), Column("", "INT ARRAY")})};
  t.Put(R"([[null, [["k", [1]]]], [[2], null]])");
  EXPECT_EQ(t.Read().size(), 2U);
  const auto schema = ToFileSchema(t.store.ReadSchema(0).fields);
  const auto entries = schema->field(1)->type()->field(0)->type();
  EXPECT_EQ(schema->field(0)->type()->field(0)->metadata()->value(0), "2");
  EXPECT_EQ(entries->field(0)->metadata()->value(0), "536867838");
  EXPECT_EQ(entries->field(1)->type()->field(0)->metadata()->value(0), "536873985");
}

TEST(Bind, FitsRowsToAnExistingTable) {
  TestTable t;
  ASSERT_TRUE(CreateTable(t.store, {.fields = {Column("p", "VARCHAR(2)"), Column("extra", "DATE"),
                                               Column("id", "BIGINT"), Column("n", "DECIMAL(9, 3)"),
                                               Column("t", "TIMESTAMP(4)")},
                                    .partition_keys = {"p"}}));
  t.definition.fields.push_back(Column("n", "DECIMAL(3, 1)"));
  t.definition.fields.push_back(Column("t", "TIMESTAMP"));
  t.Put(R"([[1, "éé", "1.5", 100]])");
  EXPECT_EQ(t.CountFiles("p=éé/bucket-0/"), 1);
  EXPECT_TRUE(
      Fails([&] { t.Put(R"([[1, "abc", null, null]])"); }, codes::kSchemaMismatch, "too long"));
  EXPECT_TRUE(Fails([&] { t.Put(R"([[1, "a", null, 101]])"); }, codes::kSchemaMismatch, "digits"));
  EXPECT_EQ(t.Read(), Rows{"éé|null|1|1.500|1970-01-01 00:00:00.000100"});
}

TEST(Bind, ListsEveryDifference) {
  TestTable t;
  t.Put("[]");
  t.definition = {.fields = {Column("id", "BIGINT"), Column("new", "INT")},
                  .partition_keys = {"id"}};
  for (const char* words : {"may be null", "is BIGINT", "\"new\" is not in", "partition columns"}) {
    EXPECT_TRUE(Fails([&] { t.Bind(); }, codes::kSchemaMismatch, words));
  }
}

TEST(Bind, RefusesBadNamesOptionsAndMissingFeatures) {
  TestTable t;
  const auto bind = [&](paimon::Options options) {
    t.definition.options = std::move(options);
    return [&] { t.Bind(); };
  };
  EXPECT_TRUE(Fails(bind({{"bucket", "4"}}), codes::kUnsupported, "buckets"));
  EXPECT_TRUE(Fails(bind({{"file.format", "orc"}}), codes::kUnsupported, "orc"));
  EXPECT_TRUE(Fails(bind({{"target-file-size", "big"}}), codes::kInvalidArgument, "big"));
  EXPECT_TRUE(Fails(bind({{"data-file.path-directory", "../x"}}), codes::kInvalidArgument, "../x"));
  EXPECT_TRUE(Fails(bind({{"metadata.iceberg.storge", "x"}}), codes::kInvalidArgument, "storge"));
  t.definition.options = {{"data-file.path-directory", "data"}};
  t.Put(R"([[1, "a"]])");
  EXPECT_EQ(t.CountFiles("t/data/bucket-0/"), 1);
  EXPECT_TRUE(
      Fails(bind({{"data-file.path-directory", "x"}}), codes::kInvalidArgument, "other options"));
  for (const char* name : {"..", "a/b", "", "t$files"}) {
    t.location.name = name;
    EXPECT_TRUE(Fails(bind({}), codes::kInvalidArgument, "name of a table")) << name;
  }
}

}  // namespace
}  // namespace lakepact::table
