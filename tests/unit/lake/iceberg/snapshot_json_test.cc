#include "lake/iceberg/snapshot_json.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/errors.h"

namespace lakepact::iceberg {
namespace {

using testing::Fails;

TableMetadata Read(std::string_view text) {
  TableMetadata table;
  TakeSnapshots(text, table);
  return table;
}

std::string WithSnapshot(const std::string& members) {
  return R"({"snapshots":[{)" + members + "}]}";
}

TEST(SnapshotJson, EveryMemberAndAnyTextRoundTrips) {
  TableMetadata table{.format_version = 3};
  table.snapshots = {{.snapshot_id = -7,
                      .parent_snapshot_id = 3,
                      .sequence_number = 9,
                      .timestamp_ms = 11,
                      .manifest_list = R"(file:///a "b"\c)",
                      .summary = {{"", "{"}, {"line\n", "é\x01\x7f"}, {"operation", "append"}},
                      .schema_id = 2,
                      .first_row_id = 0,
                      .added_rows = 5,
                      .key_id = "k"},
                     {.snapshot_id = 8, .manifests = {"a", "b"}}};
  table.snapshot_log = {{11, -7}, {12, 8}};
  std::string text = R"({"other":1)";
  AppendSnapshots(table, text);
  text += '}';

  EXPECT_EQ(Json::parse(text).at("snapshots").at(0).at("summary").at("line\n"), "é\x01\x7f");
  TableMetadata read;
  EXPECT_EQ(TakeSnapshots(text, read).dump(), R"({"other":1})");
  EXPECT_EQ(read.snapshots, table.snapshots);
  ASSERT_EQ(read.snapshot_log.size(), 2);
  EXPECT_EQ(read.snapshot_log[0].snapshot_id, -7);
  EXPECT_EQ(read.snapshot_log[1].timestamp_ms, 12);
}

TEST(SnapshotJson, InvalidUtf8IsReplaced) {
  EXPECT_EQ(SnapshotToJson({.manifest_list = "a\xff"}, 2).at("manifest-list"), "a\uFFFD");
}

TEST(SnapshotJson, OtherWritersHabitsAreRead) {
  const Snapshot snapshot =
      Read(WithSnapshot(R"("extra":{"a":[1]}, "snapshot\u002did": 18446744073709551615 ,)"
                        R"("timestamp-ms":1,"schema-id":null,"manifest-list":"m",)"
                        R"("summary":{"n":12 ,"flag":true})"))
          .snapshots.at(0);
  EXPECT_EQ(snapshot.snapshot_id, -1);
  EXPECT_FALSE(snapshot.schema_id);
  EXPECT_EQ(snapshot.summary, (decltype(snapshot.summary){{"flag", "true"}, {"n", "12"}}));
  EXPECT_TRUE(
      Read("\xEF\xBB\xBF{\"snapshots\":null,\"big\":100000000000000000000} \n").snapshots.empty());
}

TEST(SnapshotJson, TheCurrentSnapshotCanBeReadAlone) {
  const std::string snapshots =
      R"("snapshots":[{"snapshot-id":1,"timestamp-ms":1,"manifest-list":"a"},)"
      R"({"summary":{"k":"v"},"timestamp-ms":2,"snapshot-id":2,"manifest-list":"b"},)"
      R"({"timestamp-ms":3,"manifest-list":"c","snapshot-id":3}])";
  const std::string first = R"({"current-snapshot-id":2,)" + snapshots + "}";
  TableMetadata table;
  TakeSnapshots(first, table, History::kCurrentSnapshot);
  EXPECT_EQ(table.snapshots, std::vector{Read(first).snapshots.at(1)});
  TakeSnapshots("{" + snapshots + R"(,"current-snapshot-id":2})", table, History::kCurrentSnapshot);
  EXPECT_EQ(table.snapshots.size(), 3);
}

TEST(SnapshotJson, ALaterVersionIsNotTakenForDamage) {
  const auto read = [] {
    TableMetadata::FromJson(R"({"snapshots":[{"snapshot-id":1}],"format-version":4})", "m.json");
  };
  EXPECT_TRUE(Fails(read, codes::kUnsupported, "format version is 4"));
}

TEST(SnapshotJson, DamageIsNamed) {
  const std::string valid = R"("snapshot-id":1,"timestamp-ms":1,"manifest-list":"m")";
  const std::pair<std::string, const char*> cases[] = {
      {"", "not valid JSON"},
      {"[]", "found array"},
      {"{}{}", "not valid JSON"},
      {R"({"a":tru})", "not valid JSON"},
      {R"({"a":nul})", "not valid JSON"},
      {R"({"a":)" + std::string(9999, '[') + std::string(9999, ']') + "}", "deeply"},
      {R"({"snapshots":{}})", "\"snapshots\" does not hold an array"},
      {R"({"snapshots":[1]})", "found number"},
      {R"({"snapshot-log":[{"snapshot-id":1}]})", "\"timestamp-ms\" is missing"},
      {WithSnapshot(R"("timestamp-ms":1)"), "\"snapshot-id\" is missing"},
      {WithSnapshot(R"("snapshot-id":1,"timestamp-ms":1)"), "\"manifest-list\" is missing"},
      {WithSnapshot(valid + R"(,"added-rows":1.5)"), "\"added-rows\" does not hold"},
      {WithSnapshot(valid + R"(,"schema-id":3000000000)"), "32-bit"},
      {WithSnapshot(valid + R"(,"key-id":1)"), "\"key-id\" does not hold text"},
      {WithSnapshot(valid + R"(,"summary":[])"), "\"summary\" does not hold an object"}};
  for (const auto& [text, message] : cases) {
    EXPECT_TRUE(Fails([&] { Read(text); }, codes::kCorrupt, message)) << text.substr(0, 99);
  }
  const std::string whole = WithSnapshot(valid);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(Fails([&] { Read(whole.substr(0, size)); }, codes::kCorrupt)) << size;
  }
}

}  // namespace
}  // namespace lakepact::iceberg
