#include "lakepact/iceberg/expression.h"

#include <gtest/gtest.h>
#include <limits>

#include "lakepact/iceberg/transform.h"
#include "support/errors.h"

namespace lakepact::iceberg {
namespace {

using namespace std::string_literals;
using enum TypeId;
using testing::Fails;

Predicate Bound(std::string_view text) {
  static const Schema schema({{1, "i", {kInt}},
                              {2, "d", Type::Decimal(4, 2)},
                              {3, "f", {kFloat}},
                              {4, "day", {kDate}},
                              {5, "tz", {kTimestampTz}},
                              {6, "ns", {kTimestampNs}},
                              {7, "a b", Type::Struct({{10, "s", {kString}}})},
                              {8, "bin", {kBinary}},
                              {9, "l", Type::List(11, {kInt}, true)}});
  const Expression parsed = Expression::Parse(text);
  Predicate bound = Bind(parsed, schema);
  EXPECT_EQ(Bind(Expression::FromJson(parsed.ToJson()), schema), bound) << text;
  return bound;
}

TEST(Filter, BindsLiteralsToTheirColumns) {
  const auto literal = [](std::string_view text) { return Bound(text).literals.at(0); };
  EXPECT_EQ(literal("i = -1e2"), Datum(-100));
  EXPECT_EQ(literal("d = 14.2"), Datum(Int128{1420}));
  EXPECT_EQ(literal("f = 0.1"), Datum(0.1F));
  EXPECT_EQ(literal("f < 'inf'"), Datum(std::numeric_limits<float>::infinity()));
  EXPECT_EQ(literal("day = DATE '1969-12-31'"), Datum(-1));
  EXPECT_EQ(literal("tz = '1970-01-01 01:00:01+01:00'"), Datum(int64_t{1'000'000}));
  EXPECT_EQ(literal("ns = '1969-12-31T23:59:59.99999999'"), Datum(int64_t{-10}));
  EXPECT_EQ(literal(R"("a b".s starts with 'it''s')"), Datum("it's"));
  EXPECT_EQ(literal("bin = X'00fF'"), Datum("\0\xff"s));
}

TEST(Filter, KeepsItsMeaning) {
  const std::vector<std::pair<std::string, std::string>> equivalents = {
      {"i >= 1.5", "i > 1"},
      {"i < -1.5", "i <= -2"},
      {"i = 1.5", "false"},
      {"i != 1.5", "i is not null"},
      {"i in (2, 1.5, 1, 2, 3000000000)", "i in (1, 2)"},
      {"i < 3000000000", "i <= 2147483647"},
      {"i > -1e60", "i is not null"},
      {"i <= -1e60", "false"},
      {"d >= 1.00000000000000000000001", "d > 1"},
      {"d = 100", "false"},
      {"day >= '1969-12-31T12:00:00'", "day > '1969-12-31'"},
      {"tz < '1970-01-01T00:00:00.0000015'", "tz <= 1"},
      {"ns > '9999-01-01'", "ns > 9223372036854775807"},
      {"not (i < 1 or f is nan)", "i >= 1 and f is not nan"},
      {"i not between 1 and 2", "i < 1 or i > 2"},
      {"i = 1 or i = 2 and i <> 3", "i = 1 or (i = 2 and not i == 3)"},
      {"true and (false or l is null)", "l is null"}};
  for (const auto& [text, same] : equivalents) EXPECT_EQ(Bound(text), Bound(same)) << text;
}

TEST(Filter, ExplainsWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"", "a column"},
      {"i = 1 i", "AND, OR"},
      {"i = null", "a number"},
      {"i = 'a", "closing quote"},
      {"(i = 1", "needs )"},
      {"day = 2024-01-31", "single quotes"},
      {std::string(100'000, '('), "nesting"},
      {"j = 1", "not a column"},
      {"l.element = 1", "inside a list"},
      {"l = 1", "list<int>"},
      {"i = 'one'", "of type int"},
      {"i is nan", "a float"},
      {"i starts with 'a'", "a string"},
      {"f = 'nan'", "float"},
      {"ns = '2024-01-31T00:00:00Z'", "timestamp_ns"},
      {"day = '2024-02-30'", "date"},
      {"bin = 'f'", "binary"}};
  for (const auto& [text, words] : faults) {
    EXPECT_TRUE(Fails([&] { Bound(text); }, codes::kInvalidArgument, words)) << words;
  }
}

TEST(FilterJson, HasTheRestForm) {
  EXPECT_EQ(Expression::Parse("a not in (1, 'x') and b is null").ToJson(),
            R"({"type":"and","left":{"type":"not-in","term":"a","values":[1,"x"]},)"
            R"("right":{"type":"is-null","term":"b"}})");
  EXPECT_EQ(Expression::FromJson(R"({"type":"not","child":
              {"type":"lt-eq","term":{"type":"reference","term":"a"},"value":2.5}})"),
            Expression::Parse("a > 2.5"));
  EXPECT_TRUE(Fails([] { Expression::FromJson(R"({"type":"eq","term":"a"})"); }, codes::kCorrupt));
  EXPECT_TRUE(Fails([] { Expression::FromJson(R"({"type":"eq","term":{"type":"transform"}})"); },
                    codes::kUnsupported));
}

Datum ValueOf(const Type& type, const std::string& literal) {
  return Bind(Expression::Parse("x = " + literal), Schema({{1, "x", type}})).literals.at(0);
}

TEST(Transform, HashesTheVectorsOfAppendixB) {
  const std::vector<std::tuple<Type, std::string, int32_t>> vectors = {
      {{kInt}, "34", 2017239379},
      {{kLong}, "34", 2017239379},
      {Type::Decimal(9, 2), "14.20", -500754589},
      {{kDate}, "'2017-11-16'", -653330422},
      {{kTime}, "'22:31:08'", -662762989},
      {{kTimestamp}, "'2017-11-16T22:31:08'", -2047944441},
      {{kTimestamp}, "'2017-11-16T22:31:08.000001'", -1207196810},
      {{kTimestampTz}, "'2017-11-16T14:31:08-08:00'", -2047944441},
      {{kTimestampNs}, "'2017-11-16T22:31:08'", -2047944441},
      {{kTimestampNs}, "'2017-11-16T22:31:08.000001001'", -1207196810},
      {{kTimestampTzNs}, "'2017-11-16T14:31:08.000001001-08:00'", -1207196810},
      {{kString}, "'iceberg'", 1210000089},
      {{kUuid}, "'f79c3e09-677c-4bbd-a479-3f349cb785e7'", 1488055340},
      {Type::Fixed(4), "'00010203'", -188683207},
      {{kBinary}, "'00010203'", -188683207}};
  for (const auto& [type, literal, hash] : vectors) {
    EXPECT_EQ(BucketHash(type, ValueOf(type, literal)), hash) << ToString(type) << literal;
  }
  EXPECT_EQ(BucketHash({kTimestampNs}, int64_t{-1}), BucketHash({kTimestamp}, int64_t{-1}));
}

TEST(Transform, RoundsDown) {
  const std::vector<std::tuple<std::string, Type, std::string, Datum>> cases = {
      {"year", {kDate}, "'1969-12-31'", -1},
      {"month", {kDate}, "'2024-02-29'", 649},
      {"month", {kTimestamp}, "'1969-12-01T00:00:00'", -1},
      {"day", {kTimestampNs}, "-1", -1},
      {"hour", {kTimestampTz}, "'1969-12-31T22:59:59'", -2},
      {"truncate[10]", {kInt}, "-1", -10},
      {"truncate[50]", Type::Decimal(9, 2), "10.65", Int128{1050}},
      {"truncate[2]", {kString}, "'äöü'", "äö"},
      {"truncate[1]", {kBinary}, "'c3a4'", "\xc3"},
      {"bucket[16]", {kDate}, "'2017-11-16'", 10},
      {"void", {kInt}, "1", {}}};
  for (const auto& [name, type, literal, expected] : cases) {
    EXPECT_EQ(ApplyTransform(Transform::Parse(name), type, ValueOf(type, literal)), expected)
        << name;
  }
  EXPECT_TRUE(
      Fails([] { ApplyTransform(Transform::Parse("hour"), {kDate}, 1); }, codes::kInvalidArgument));
}

}  // namespace
}  // namespace lakepact::iceberg
