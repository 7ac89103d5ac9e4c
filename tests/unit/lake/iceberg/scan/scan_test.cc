#include "lakepact/iceberg/scan.h"

#include <gtest/gtest.h>
#include <algorithm>

#include "lakepact/iceberg/bounds.h"
#include "support/errors.h"
#include "unit/lake/iceberg/scan/test_table.h"

namespace lakepact::iceberg {
namespace {

using enum FileContent;
using testing::Fails;

/// Spec 0 is unpartitioned; specs 1 and 2 have tuples of the same type.
class Scan : public ::testing::Test, public TestTable {
 protected:
  Scan()
      : TestTable(Schema({{1, "n", {TypeId::kInt}}, {2, "s", {TypeId::kString}}}),
                  {{0, {}},
                   {1, {By(1, "identity")}},
                   {2, {By(1, "truncate[10]", 1001)}},
                   {3, {By(2, "identity", 1002), By(1, "identity")}},
                   {4, {By(1, "zorder", 1003)}}}) {}

  static DataFile File(std::string path, int spec = 0, std::vector<Datum> partition = {},
                       FileContent content = kData) {
    DataFile file{.content = content,
                  .file_path = std::move(path),
                  .spec_id = spec,
                  .partition = std::move(partition),
                  .record_count = 10,
                  .file_size_in_bytes = 100};
    if (content == kEqualityDeletes) file.equality_ids = {{1}};
    return file;
  }

  static DataFile Between(DataFile file, int id, const Datum& lower, const Datum& upper) {
    file.null_value_counts = {{{id, 0}}};
    file.lower_bounds = {{{id, SerializeBound(lower)}}};
    file.upper_bounds = {{{id, SerializeBound(upper)}}};
    return file;
  }

  static DataFile Vector(std::string path, std::string target) {
    DataFile file = File(std::move(path), 0, {}, kPositionDeletes);
    file.file_format = FileFormat::kPuffin;
    file.referenced_data_file = std::move(target);
    file.content_offset = file.content_size_in_bytes = 4;
    return file;
  }

  /// Each data file, with its delete files after plus signs.
  std::string Plan(std::string_view filter = "true") {
    std::string text;
    for (const FileScanTask& task :
         PlanScan(Commit(), {.filter = Expression::Parse(filter)}).tasks) {
      text += (text.empty() ? "" : " ") + task.file->file_path;
      for (const auto& files :
           {task.position_deletes, task.equality_deletes, task.deletion_vectors}) {
        for (const DataFilePtr& file : files) text += '+' + file->file_path;
      }
    }
    return text;
  }
};

TEST_F(Scan, AbsentStatisticsNeverPrune) {
  Add(1, File("bare"));
  Add(1, File("unknown-transform", 4, {Datum()}));
  Add(1, File("no-summary", 1, {7})).partitions.clear();
  Add(1, File("no-bounds", 1, {7})).partitions = {{.contains_null = true}};
  for (const char* filter : {"n = 7", "n != 1", "s is null", "s is not null", "s not in ('a')"}) {
    EXPECT_EQ(Plan(filter), "bare unknown-transform no-summary no-bounds") << filter;
  }
}

TEST_F(Scan, EmptyAndZeroArePresentValues) {
  Add(0, Between(File("empty"), 2, "", ""));
  Add(0, File("zero", 1, {0}));
  Add(0, File("d", 1, {0}, kPositionDeletes));
  EXPECT_EQ(Plan("s = '' and n = 0"), "empty zero+d");
  EXPECT_EQ(Plan("s > ''"), "zero+d");
  EXPECT_EQ(Plan("n is null"), "empty");
  EXPECT_EQ(PlanScan(Commit()).tasks.at(0).data_sequence_number, 0);
}

TEST_F(Scan, TuplesKeepTheirPositionsAfterADropAndAPromotion) {
  Add(1, File("a", 3, {Datum(), 1}));
  Add(1, File("b", 3, {"x", 2}));
  Add(1, Between(File("c"), 1, 2, 3));
  metadata.schemas.push_back(Schema({{1, "n", {TypeId::kLong}}}, 1));
  metadata.current_schema_id = 1;
  Add(2, File("d", 1, {int64_t{2}}));
  EXPECT_EQ(Plan("n = 1"), "a");
  EXPECT_EQ(Plan("n = 2"), "b c d");
}

TEST_F(Scan, DeletesMatchAPartitionAcrossAPromotion) {
  Add(1, File("a", 1, {2}));
  metadata.schemas.push_back(Schema({{1, "n", {TypeId::kLong}}}, 1));
  metadata.current_schema_id = 1;
  Add(2, File("d", 1, {int64_t{2}}, kPositionDeletes));
  EXPECT_EQ(Plan(), "a+d");
}

TEST_F(Scan, OnlyPositionDeletesApplyAtEqualSequenceNumbers) {
  for (const int n : {1, 2, 3}) Add(n, File(std::to_string(n)));
  Add(2, File("pos", 0, {}, kPositionDeletes));
  Add(2, File("eq", 0, {}, kEqualityDeletes));
  EXPECT_EQ(Plan(), "1+pos+eq 2+pos 3");
}

TEST_F(Scan, DeletesNeedTheSameSpecUnlessGlobal) {
  Add(1, File("a", 1, {0}));
  Add(1, File("b", 2, {0}));
  Add(1, File("c", 1, {Datum()}));
  Add(2, File("pos", 1, {0}, kPositionDeletes));
  Add(2, File("eq", 2, {0}, kEqualityDeletes));
  Add(2, File("unpartitioned", 0, {}, kPositionDeletes));
  Add(2, File("global", 0, {}, kEqualityDeletes));
  EXPECT_EQ(Plan(), "a+pos+global b+global+eq c+global");
}

TEST_F(Scan, EqualityDeletesArePrunedByTheirKeysAlone) {
  Add(1, Between(File("a"), 1, 1, 5));
  Add(2, Between(File("near", 0, {}, kEqualityDeletes), 1, 5, 6));
  Add(2, Between(File("far", 0, {}, kEqualityDeletes), 1, 6, 7));
  Add(2, Between(File("other", 0, {}, kEqualityDeletes), 2, "x", "x"));
  EXPECT_EQ(Plan("s = 'y'"), "a+near+other");
  EXPECT_EQ(Plan("n < 5"), "a+other");
}

TEST_F(Scan, AVectorDisplacesPositionDeletes) {
  for (const char* path : {"a", "b", "c"}) Add(1, File(path));
  Add(2, Between(File("ab", 0, {}, kPositionDeletes), 2147483546, "a", "b"));
  Add(2, Between(File("cc", 0, {}, kPositionDeletes), 2147483546, "c", "c"));
  Add(3, Vector("v", "a"));
  EXPECT_EQ(Plan(), "a+v b+ab c+cc");
  Add(4, Vector("w", "a"));
  EXPECT_TRUE(Fails([&] { Plan(); }, codes::kCorrupt, "two deletion vectors"));
}

TEST_F(Scan, DeletedEntriesAreNotLiveAndTakeNoRowIds) {
  Add(5, {{EntryStatus::kDeleted, 5, 1, 1, File("gone")},
          {EntryStatus::kExisting, 1, 1, 1, File("old")},
          {.data_file = File("new")}})
      .first_row_id = 100;
  Add(5, {{EntryStatus::kDeleted, 5, 2, 2, File("undone", 0, {}, kEqualityDeletes)},
          {EntryStatus::kExisting, 3, 3, 3, File("eq", 0, {}, kEqualityDeletes)}});
  EXPECT_EQ(Plan(), "old+eq new");
  EXPECT_EQ(PlanScan(Commit()).tasks.at(1).first_row_id, 110);
}

TEST_F(Scan, ReadsOlderManifestsWithWrongLengths) {
  ManifestWriter writer({.format_version = 1, .schema = metadata.schemas[0], .snapshot_id = 1});
  writer.Add({.snapshot_id = 1, .data_file = File("v1")});
  manifests.push_back(writer.Finish(fs, "/t/metadata/old.avro"));
  manifests.back().manifest_length = 3;
  Add(1, File("eq", 0, {}, kEqualityDeletes)).manifest_length = int64_t{1} << 60;
  EXPECT_EQ(Plan(), "v1+eq");
}

TEST_F(Scan, KeepsStatisticsOnlyIfAsked) {
  const DataFile file = Between(File("a"), 1, 1, 5);
  Add(1, file);
  EXPECT_EQ(*PlanScan(Commit(), {.column_stats = true}).tasks.at(0).file, file);
  EXPECT_EQ(*PlanScan(Commit()).tasks.at(0).file, File("a"));
}

TEST_F(Scan, SplitsAtRowGroups) {
  using Starts = std::vector<int64_t>;
  const auto split = [&](const Starts& offsets, int64_t size = 100) {
    DataFile file = File("a");
    file.split_offsets = offsets;
    file.file_size_in_bytes = size;
    manifests.clear();
    Add(1, file);
    Starts starts;
    int64_t end = 0;
    for (const FileScanTask& task : PlanScan(Commit(), {.split_size = 40}).tasks) {
      EXPECT_EQ(starts.emplace_back(task.start), end);
      end += task.length;
    }
    EXPECT_EQ(end, size);
    return starts;
  };
  EXPECT_EQ(split({4, 20, 40, 90}), (Starts{0, 40, 90}));
  EXPECT_EQ(split({4}), Starts{0});
  for (const Starts& unusable : {Starts{}, Starts{50, 4}, Starts{4, 100}, Starts{-1, 9}}) {
    EXPECT_EQ(split(unusable), (Starts{0, 40, 80}));
  }
  EXPECT_EQ(split({}, INT64_MAX).size(), 1024);
}

TEST_F(Scan, SelectsSnapshotsWithTheirSchemas) {
  Commit();
  metadata.schemas.push_back(Schema({{1, "renamed", {TypeId::kInt}}}, 1));
  metadata.current_schema_id = 1;
  metadata.refs = {{"tag", {1, true}}, {"branch", {1, false}}};
  const Table table = Commit();
  const auto select = [&](const SnapshotSelector& selector) {
    const ScanPlan plan = PlanScan(table, {.snapshot = selector});
    return std::to_string(plan.snapshot_id.value_or(0)) + plan.schema.columns()[0].name;
  };
  EXPECT_EQ(select({}), "2renamed");
  EXPECT_EQ(select({.id = 1}), "1n");
  EXPECT_EQ(select({.ref = "tag"}), "1n");
  EXPECT_EQ(select({.ref = "branch"}), "1renamed");
  EXPECT_EQ(select({.ref = "main"}), "2renamed");
  EXPECT_EQ(select({.as_of_ms = 1999}), "1n");
  EXPECT_EQ(select({.as_of_ms = 2000}), "2renamed");
  EXPECT_TRUE(Fails([&] { select({.as_of_ms = 999}); }, codes::kNotFound));
  EXPECT_TRUE(Fails([&] { select({.id = 3}); }, codes::kNotFound));
  EXPECT_TRUE(Fails([&] { select({.ref = "x"}); }, codes::kNotFound));
  EXPECT_TRUE(Fails([&] { select({.id = 1, .ref = "tag"}); }, codes::kInvalidArgument));

  // After a rollback, the log and not the ancestry says what was current.
  metadata.snapshot_log = {{1000, 1}, {2000, 2}, {2500, 1}};
  EXPECT_EQ(Commit().SelectSnapshot({.as_of_ms = 2600})->snapshot_id, 1);
}

TEST_F(Scan, FindsTheNewestMetadata) {
  const auto newest = [&](const std::vector<std::string>& stems, std::string_view hint) {
    testing::MemoryFileSystem other;
    for (const auto& stem : stems)
      other.Put("/t/metadata/" + stem + ".metadata.json", metadata.ToJson());
    if (!hint.empty()) other.Put("/t/metadata/version-hint.text", hint);
    const std::string name = Table::Open(other, "/t").metadata_path().substr(12);
    return name.substr(0, name.find('.'));
  };
  for (const char* hint : {"", "9", "9\n", "3", "99", "junk"}) {
    EXPECT_EQ(newest({"v9", "v10", "v11.gz"}, hint), "v11") << hint;
  }
  EXPECT_EQ(newest({"00009-b", "00010-a"}, "00009-b"), "00010-a");
  EXPECT_EQ(newest({"00001-a", "00001-b"}, "00001-b"), "00001-b");
  EXPECT_TRUE(Fails([&] { newest({"00001-a", "00001-b"}, ""); }, codes::kInvalidArgument));
  EXPECT_TRUE(Fails([&] { newest({}, "1"); }, codes::kNotFound));
}

TEST_F(Scan, RelocatesWithoutChangingStoredPaths) {
  Add(1, File("file:///t/data/a"));
  Commit();
  for (const FileInfo& file : fs.List("/t/metadata")) {
    fs.Put("/moved" + file.path, fs.Read(file.path));
    fs.Delete(file.path);
  }
  fs.Put("/moved/beside/b", "");
  EXPECT_TRUE(Fails([&] { PlanScan(Table::Open(fs, "/moved/t")); }, codes::kNotFound));
  const Table table = Table::Open(fs, "/moved/t", {.relocate = true});
  EXPECT_EQ(PlanScan(table).tasks.at(0).file->file_path, "file:///t/data/a");
  EXPECT_EQ(table.Locate("file:///t/data/a"), "/moved/t/data/a");
  EXPECT_EQ(table.Locate("/t2/a"), "/t2/a");
}

TEST_F(Scan, DamageAnywhereIsHarmlessOrNamesAFile) {
  Add(1, Between(File("a", 3, {"x", 1}), 1, 1, 1));
  Add(2, Between(File("eq", 0, {}, kEqualityDeletes), 1, 1, 5));
  Commit();
  const ScanOptions options{
      .filter = Expression::Parse("n = 1"), .split_size = 10, .column_stats = true, .threads = 1};
  int refused = 0;
  const auto plan = [&](const std::string& path, const std::string& bytes) {
    fs.Put(path, bytes);
    try {
      PlanScan(Table::Open(fs, "/t"), options);
    } catch (const Error& error) {
      ++refused;
      // The filter's column may be what was damaged, or the path of another file.
      if (error.code() == codes::kInvalidArgument || error.code() == codes::kNotFound) return;
      EXPECT_TRUE(error.diagnostic().message.contains("/t/metadata/")) << error.what();
    }
  };
  for (const FileInfo& file : fs.List("/t/metadata")) {
    const std::string whole = fs.Read(file.path);
    // Every byte of the records at the end, and some of the header.
    for (size_t at = 0; at < whole.size(); at += whole.size() - at > 150 ? 37 : 1) {
      plan(file.path, whole.substr(0, at));
      for (const char byte : {'\0', '\1', '\x7e', '\xff'}) {
        plan(file.path, std::string(whole).replace(at, 1, 1, byte));
      }
    }
    fs.Put(file.path, whole);
  }
  EXPECT_GT(refused, 1000);
}

TEST_F(Scan, RefusesAManifestCutBetweenBlocks) {
  const std::string path = Add(1, File("a")).manifest_path;
  const std::string whole = fs.Read(path);
  constexpr size_t kSyncSize = 16;
  fs.Put(path, whole.substr(0, whole.find(whole.substr(whole.size() - kSyncSize)) + kSyncSize));
  EXPECT_TRUE(Fails([&] { Plan(); }, codes::kCorrupt, path));
}

TEST_F(Scan, RefusesAListCutAfterItsHeader) {
  Commit();
  metadata.snapshots[0].summary = {{"total-data-files", "1"}};
  EXPECT_TRUE(Fails([&] { PlanScan(Commit(), {.snapshot = {.id = 1}}); }, codes::kCorrupt,
                    metadata.snapshots[0].manifest_list));
}

}  // namespace
}  // namespace lakepact::iceberg
