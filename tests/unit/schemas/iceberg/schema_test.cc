#include "lakepact/iceberg/schema.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <thread>

#include "lakepact/iceberg/name_mapping.h"
#include "lakepact/iceberg/schema_update.h"
#include "support/errors.h"

namespace lakepact::iceberg {
namespace {

using ::testing::ElementsAre;
using testing::Fails;
using enum TypeId;

template <typename Action>
::testing::AssertionResult Refuses(Action action, std::string_view words) {
  return Fails(action, codes::kInvalidArgument, words);
}

Schema Sample() {
  return Schema({{1, "id", {kInt}, true},
                 {2, "Été", Type::Struct({{5, "x", {kFloat}}, {6, "y", {kString}, true}})},
                 {3, "points", Type::List(7, Type::Struct({{8, "z", {kLong}, true}}), true), true},
                 {4, "tags", Type::Map(9, {kString}, 10, {kDate}, false)}},
                /*schema_id=*/7, {1}, {{"old_id", 1}});
}

std::string Shape(const Schema& schema) { return ToString(schema.AsStruct()); }

TEST(Schema, FindsByFullNameShortNameAndIgnoringCase) {
  const Schema schema = Sample();
  EXPECT_EQ(schema.FindField("points.element.z")->id, 8);
  EXPECT_EQ(schema.FindField("points.z")->id, 8);
  EXPECT_EQ(schema.FindColumnName(8), "points.element.z");
  EXPECT_EQ(schema.FindField("éTÉ.X"), nullptr);
  EXPECT_EQ(schema.CaseInsensitiveFindField("éTÉ.X")->id, 5);
  EXPECT_TRUE(Refuses([&] { schema.FindField(""); }, "empty"));
}

TEST(Schema, AllowsNamesThatCollideUntilCaseIsIgnored) {
  const Schema schema({{1, "a"}, {2, "A"}, {3, "b"}});
  EXPECT_EQ(schema.FindField("A")->id, 2);
  EXPECT_TRUE(Refuses([&] { schema.CaseInsensitiveFindField("b"); }, "collide"));
}

TEST(Schema, IsSharedBetweenThreads) {
  const Schema schema = Sample();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_EQ(schema.CaseInsensitiveFindField("ID")->id, 1); });
  }
}

TEST(Schema, RefusesWhatIsMalformed) {
  EXPECT_TRUE(Refuses([] { Schema({{1, "a.b"}, {2, "a", Type::Struct({{3, "b"}})}}); }, "a.b"));
  EXPECT_TRUE(Refuses([] { Schema({{1, "a", {kList}}}); }, "malformed"));
  EXPECT_TRUE(Refuses([] { Schema({{1, "a", Type::Decimal(39, 0)}}); }, "malformed"));
  EXPECT_TRUE(Refuses([] { Schema(Sample().columns(), 0, {6}); }, "inside an optional"));
  EXPECT_TRUE(Refuses([] { Schema(Sample().columns(), 0, {8}); }, "inside a list"));
}

TEST(Schema, SelectsAndProjects) {
  const Schema selected = Sample().Select({"Été.y", "id", "missing"});
  EXPECT_EQ(Shape(selected), "struct<id: int, Été: struct<y: string>>");
  EXPECT_TRUE(selected.identifier_field_ids().empty());
  EXPECT_EQ(selected.AliasToId("old_id"), 1);
  EXPECT_EQ(Sample().Select({"*"}).schema_id(), 7);
  EXPECT_EQ(Shape(Sample().Project({2})), "struct<Été: struct<>>");
  EXPECT_TRUE(Refuses([] { Sample().Project({4}); }, "tags"));
}

struct Row final : StructLike {
  explicit Row(std::vector<Cell> values) : cells(std::move(values)) {}
  size_t size() const override { return cells.size(); }
  Cell Get(size_t position) const override { return cells[position]; }
  std::vector<Cell> cells;
};

TEST(Accessor, FollowsStructsOnly) {
  const Schema schema = Sample();
  const Accessor y = schema.AccessorForField(6).value();
  const Row inner({Datum(), Datum("why")});
  EXPECT_TRUE(y.Get(Row({Datum(1), &inner})) == Cell(Datum("why")));
  EXPECT_TRUE(y.Get(Row({Datum(1), Datum()})) == Cell());
  EXPECT_TRUE(Refuses([&] { y.Get(Row({Datum(1)})); }, "has more"));
  EXPECT_TRUE(Refuses([&] { y.Get(Row({Datum(1), Datum(2)})); }, "primitive"));
  EXPECT_FALSE(schema.AccessorForField(8));
}

TEST(Defaults, AreTypedAndComparedByValue) {
  const auto column = [](const char* json) {
    return Field{.id = 1, .name = "t", .type = {kTimestampTz}, .initial_default = json};
  };
  const Field field = column(R"("1970-01-01T00:00:01Z")");
  EXPECT_EQ(std::get<int64_t>(field.InitialDefault()), 1'000'000);
  EXPECT_EQ(field, column(R"("1970-01-01T00:00:01.000+00:00")"));
  EXPECT_NE(field, column(R"("1970-01-01T00:00:02Z")"));
  EXPECT_FALSE(Schema({column("null")}).columns()[0].initial_default);
  EXPECT_TRUE(Refuses([&] { Schema({column("1")}); }, "default of \"t\""));
  EXPECT_TRUE(Refuses([&] { Schema({field}).CheckCompatibility(2); }, "initial default"));
  EXPECT_EQ(std::get<double>(ValueFromJson({kDouble}, "1")), 1.0);
  EXPECT_TRUE(Refuses([] { ValueToJson({kUuid}, "short"); }, "does not fit"));
}

TEST(FreshIds, NumberAStructBeforeWhatItHolds) {
  const Schema schema({{9, "s", Type::Struct({{8, "x"}})}, {7, "k", {kInt}, true}}, 0, {7});
  int last_id = 0;
  const Schema fresh = AssignFreshIds(schema, last_id);
  EXPECT_EQ(fresh.FindField("s.x")->id, 3);
  EXPECT_THAT(fresh.identifier_field_ids(), ElementsAre(2));
  last_id = 2'147'483'446;
  EXPECT_TRUE(Refuses([&] { AssignFreshIds(schema, last_id); }, "no field id is left"));
}

TEST(SchemaUpdate, AppliesChangesAndUpdatesTheMapping) {
  SchemaUpdate update(Sample(), 20);
  update.DeleteColumn("tags")
      .RenameColumn("Été", "tags")
      .PromoteColumn("id", {kLong})
      .AddColumn({.parent = "points", .name = "w", .type = {kInt}, .default_value = 3})
      .MoveFirst("points.element.w");
  const Schema result = update.Apply();
  EXPECT_EQ(Shape(result),
            "struct<id: long, tags: struct<x: float, y: string>, "
            "points: list<struct<w: int, z: long>>>");
  EXPECT_EQ(result.FindField(21)->write_default, "3");

  const NameMapping mapping = update.UpdateMapping(NameMapping::FromSchema(Sample()));
  EXPECT_THAT(mapping.FindById(2)->names, ElementsAre("Été", "tags"));
  EXPECT_EQ(mapping.Find("tags")->field_id, 2);
  EXPECT_EQ(mapping.Find("points")->Find("element")->Find("w")->field_id, 21);
  EXPECT_EQ(NameMapping::FromJson(mapping.ToJson()), mapping);
}

TEST(SchemaUpdate, IsUnchangedByARefusedUnion) {
  SchemaUpdate update(Sample(), 20);
  const Schema other({{1, "new", {kInt}}, {2, "id", {kString}}});
  EXPECT_TRUE(Refuses([&] { update.UnionByNameWith(other); }, "from int to string"));
  EXPECT_TRUE(update.Apply().SameSchema(Sample()));
  EXPECT_EQ(update.last_column_id(), 20);
}

TEST(SchemaUpdate, KeepsTheIdentifiers) {
  const Schema schema({{1, "A", {kInt}, true}, {2, "b", {kInt}, true}}, 0, {1});
  EXPECT_TRUE(SchemaUpdate(schema, 2).CaseSensitive(false).Apply().SameSchema(schema));
  SchemaUpdate update(schema, 2);
  update.RenameColumn("A", "b").RenameColumn("b", "c");
  EXPECT_TRUE(Refuses([&] { update.Apply(); }, "another field an identifier"));
  EXPECT_THAT(update.SetIdentifierFields({"b"}).Apply().identifier_field_ids(), ElementsAre(1));
}

}  // namespace
}  // namespace lakepact::iceberg
