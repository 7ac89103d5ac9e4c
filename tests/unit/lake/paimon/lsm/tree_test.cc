// Random runs, written as files, against a model that knows every version of every key.

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <random>

#include "lake/paimon/commit.h"
#include "lake/paimon/data/data_files.h"
#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/lsm/delete_vectors.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/lsm/run_writer.h"
#include "lake/rows/file_schema.h"
#include "support/base/parallel.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"
#include "support/faulty_file_system.h"
#include "support/memory_file_system.h"

namespace lakepact::lsm {
namespace {

using paimon::ManifestEntry;
using Files = std::vector<ManifestEntry>;

struct Row {
  int64_t id = 0;
  std::optional<int> version;
  int64_t sequence = 0;
  int kind = 0;
  friend bool operator==(const Row&, const Row&) = default;
};

struct Shape {
  std::vector<std::string> key = {"id"};
  paimon::Options options;
};

void PrintTo(const Shape& shape, std::ostream* out) {
  *out << fmt::format("{} {}", shape.key, shape.options);
}

class Tree {
 public:
  explicit Tree(const Shape& shape) {
    schema.fields = {{.id = 1, .name = "id", .type = ParseDataType("BIGINT NOT NULL").value()},
                     {.id = 2, .name = "name", .type = ParseDataType("STRING NOT NULL").value()},
                     {.id = 3, .name = "version", .type = ParseDataType("INT").value()}};
    schema.highest_field_id = 3;
    schema.primary_keys = shape.key;
    schema.options = shape.options;
    EXPECT_TRUE(paimon::CreateTable(store, schema));
  }

  // `rows` ascend by id, and so by name too.
  Files Write(const std::vector<Row>& rows, int64_t memory_limit = 2000) {
    std::vector<std::string> texts;
    texts.reserve(rows.size());
    for (const Row& row : rows) {
      texts.push_back(fmt::format(R"([{}, "{:07}", {}, {}, {}])", row.id, row.id,
                                  row.version ? fmt::to_string(*row.version) : "null", row.sequence,
                                  row.kind));
    }
    const auto type = arrow::struct_(ToFileSchema(Layout(schema).row_fields())->fields());
    RunWriter writer(store, schema, {}, memory_limit);
    writer.Write(columnar::Unwrap(arrow::RecordBatch::FromStructArray(columnar::Unwrap(
        arrow::json::ArrayFromJSONString(type, fmt::format("[{}]", fmt::join(texts, ",")))))));
    return writer.Finish();
  }

  int64_t Commit(const std::vector<Row>& rows, int64_t memory_limit = 2000) {
    return paimon::Commit(store, schema, {.added = Write(rows, memory_limit)}).value().id;
  }

  // Keys from a random window, so that runs overlap in every way. With `interleave`, the numbers of
  // different runs mix as those of racing Java writers do.
  std::vector<Row> RandomRun(bool interleave = false) {
    std::vector<Row> rows;
    const int64_t first = Random(300);
    const int64_t end = first + 1 + Random(300);
    const int64_t step = 1 + Random(20);
    const bool retracts = Random(2) == 0;
    for (int64_t id = first; id < end; id += 1 + Random(step)) {
      const int version = static_cast<int>(Random(4));
      rows.push_back({.id = id,
                      .version = version == 0 ? std::nullopt : std::optional(version),
                      .sequence = ++sequence_ + (interleave ? Random(3) << 32 : 0),
                      .kind = retracts ? static_cast<int>(Random(4)) : 0});
    }
    return rows;
  }

  std::vector<Row> ReadFile(const ManifestEntry& entry) const {
    std::vector<Row> rows;
    const auto stream = paimon::DataFiles(store, schema)
                            .Open(entry, {.fields = Layout(schema).row_fields()})
                            .ReadAll();
    while (const auto batch = stream->Next()) {
      for (int64_t i = 0; i < batch->rows->num_rows(); ++i) {
        const auto at = [&](int column) {
          return columnar::DatumAt(*batch->rows->column(column), i);
        };
        Row& row = rows.emplace_back(Row{.id = std::get<int64_t>(at(0)),
                                         .sequence = std::get<int64_t>(at(3)),
                                         .kind = std::get<int32_t>(at(4))});
        if (!IsNull(at(2))) row.version = std::get<int32_t>(at(2));
        EXPECT_EQ(std::get<std::string>(at(1)), fmt::format("{:07}", row.id));
      }
    }
    return rows;
  }

  // The rows that a reader should see, worked out without the code under test.
  std::map<int64_t, Row> Visible(const Files& files) const {
    const bool by_field = schema.options.contains("sequence.field");
    const auto age = [&](const Row& row) {
      return std::pair(by_field ? row.version : std::nullopt, row.sequence);
    };
    std::map<int64_t, Row> newest;
    for (const ManifestEntry& file : files) {
      for (const Row& row : ReadFile(file)) {
        const auto [found, added] = newest.emplace(row.id, row);
        if (age(found->second) < age(row)) found->second = row;
      }
    }
    std::erase_if(newest, [](const auto& entry) { return entry.second.kind % 2 == 1; });
    return newest;
  }

  DeleteVectors ExpectedVectors(const Files& files) const {
    const std::map<int64_t, Row> visible = Visible(files);
    DeleteVectors vectors;
    for (const ManifestEntry& file : files) {
      for (uint64_t position = 0; const Row& row : ReadFile(file)) {
        if (!visible.contains(row.id) || visible.at(row.id) != row) {
          vectors[file.file.file_name].add(position);
        }
        ++position;
      }
    }
    return vectors;
  }

  Files Live() const { return store.LiveEntries(store.LatestSnapshot().value()); }

  // What Java relies on: true ranges and counts, and no overlap within a level above 0.
  void ExpectSoundLevels() const {
    const std::vector<DataType> types = TypesOf(Layout(schema).key_fields());
    std::map<int, std::map<int64_t, int64_t>> ranges;
    for (const ManifestEntry& entry : Live()) {
      const std::vector<Row> rows = ReadFile(entry);
      EXPECT_EQ(entry.file.row_count, std::ssize(rows));
      EXPECT_EQ(std::ranges::adjacent_find(rows, std::greater_equal(), &Row::id), rows.end());
      EXPECT_EQ(paimon::DeserializeRow(entry.file.min_key, types).back(), Datum(rows.front().id));
      EXPECT_EQ(paimon::DeserializeRow(entry.file.max_key, types).back(), Datum(rows.back().id));
      EXPECT_EQ(entry.file.min_sequence_number,
                std::ranges::min(rows, {}, &Row::sequence).sequence);
      EXPECT_EQ(entry.file.max_sequence_number,
                std::ranges::max(rows, {}, &Row::sequence).sequence);
      EXPECT_EQ(entry.file.delete_row_count,
                std::ranges::count_if(rows, [](const Row& row) { return row.kind % 2 == 1; }));
      if (entry.file.level == 0) continue;
      EXPECT_TRUE(ranges[entry.file.level].emplace(rows.front().id, rows.back().id).second);
    }
    for (const auto& [level, files] : ranges) {
      const auto overlap = [](const auto& a, const auto& b) { return a.second >= b.first; };
      EXPECT_EQ(std::ranges::adjacent_find(files, overlap), files.end()) << level;
    }
  }

  size_t StoredFiles() { return fs.ListNames("/t/bucket-0").size(); }

  testing::MemoryFileSystem fs;
  paimon::Store store{fs, "/t"};
  paimon::TableSchema schema;

 private:
  int64_t Random(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat.
  int64_t sequence_ = 0;
};

std::vector<Row> Range(int64_t begin, int64_t end, int64_t sequence) {
  std::vector<Row> rows;
  for (int64_t id = begin; id < end; ++id) rows.push_back({.id = id, .sequence = sequence++});
  return rows;
}

using Shapes = ::testing::TestWithParam<Shape>;

TEST_P(Shapes, DeleteVectorsEqualTheModelWholeAndStepByStep) {
  for (const bool interleave : {false, true}) {
    Tree tree(GetParam());
    Files live;
    DeleteVectors accumulated;
    for (int step = 0; step < 8; ++step) {
      Files added = tree.Write(tree.RandomRun(interleave));
      if (step % 3 == 0) added.append_range(tree.Write(tree.RandomRun(interleave)));
      for (const auto& [name, positions] :
           FindNewDeleteVectors(tree.store, tree.schema, live, added)) {
        accumulated[name] |= positions;
      }
      const Files older = live;
      live.append_range(added);
      DeleteVectors expected = tree.ExpectedVectors(live);
      ASSERT_TRUE(accumulated == expected) << step;
      ASSERT_TRUE(FindDeleteVectors(tree.store, tree.schema, live) == expected) << step;
      for (const ManifestEntry& file : added) expected.erase(file.file.file_name);
      ASSERT_TRUE(FindDeleteVectorsOf(tree.store, tree.schema, older, added) == expected) << step;
    }
    EXPECT_FALSE(accumulated.empty());
  }
}

TEST_P(Shapes, CompactionKeepsTheRowsAndBoundsTheRuns) {
  Tree tree(GetParam());
  int compactions = 0;
  for (int step = 0; step < 16; ++step) {
    const int64_t id = tree.Commit(tree.RandomRun());
    const auto before = tree.Visible(tree.Live());
    Diagnostics findings;
    compactions += CompactAfterCommit(tree.store, id, findings).snapshot_id ? 1 : 0;
    ASSERT_TRUE(findings.empty()) << findings.all()[0].message;
    ASSERT_TRUE(tree.Visible(tree.Live()) == before) << step;
    ASSERT_LE(std::ranges::count(tree.Live(), 0, [](const auto& it) { return it.file.level; }), 5);
    tree.ExpectSoundLevels();
  }
  EXPECT_GT(compactions, 2);
  const auto before = tree.Visible(tree.Live());
  Compact(tree.store, /*full=*/true);
  tree.ExpectSoundLevels();
  EXPECT_TRUE(tree.Visible(tree.Live()) == before);
  int64_t rows = 0;
  for (const ManifestEntry& entry : tree.Live()) {
    EXPECT_EQ(entry.file.level, HoldsKeptDeletes(entry.file) ? 4 : 5);
    if (entry.file.level == 5) rows += entry.file.row_count;
  }
  EXPECT_EQ(rows, std::ssize(before));
}

INSTANTIATE_TEST_SUITE_P(All, Shapes,
                         ::testing::Values(Shape{},
                                           Shape{.options = {{"target-file-size", "2 kb"}}},
                                           Shape{.key = {"name", "id"},
                                                 .options = {{"sequence.field", "version"},
                                                             {"target-file-size", "4 kb"}}}));

TEST(KeptDeletes, DefeatAnOlderChangeAfterYears) {
  constexpr int64_t kIn2021 = int64_t{1'610'000'000'000} << kClockBits;
  Tree tree({.options = {{"sequence.field", "version"}}});
  tree.Commit({{.id = 1, .version = 1, .sequence = kIn2021}});
  tree.Commit({{.id = 1, .version = 9, .sequence = kIn2021 + 1, .kind = 3}});
  Compact(tree.store, /*full=*/true);
  tree.Commit({{.id = 1, .version = 5, .sequence = kIn2021 + 2}});
  EXPECT_TRUE(tree.Visible(tree.Live()).empty());
}

TEST(ManyRuns, AreJoinedAndMergedInSeveralPasses) {
  Tree tree({});
  Files files;
  for (int64_t run = 0; run < 140; ++run) {
    files.append_range(tree.Write({{.id = run % 7, .sequence = 2 * run, .kind = run == 139 ? 3 : 0},
                                   {.id = 100 + run % 50, .sequence = 2 * run + 1}}));
  }
  EXPECT_TRUE(FindDeleteVectors(tree.store, tree.schema, files) == tree.ExpectedVectors(files));
  paimon::Commit(tree.store, tree.schema, {.added = files});
  // The delete stays, in a file of its own.
  EXPECT_EQ(Compact(tree.store, /*full=*/false).rows_dropped, 280 - 57);
  EXPECT_TRUE(tree.Visible(tree.Live()) == tree.Visible(files));
  EXPECT_EQ(tree.StoredFiles(), 142U);
}

TEST(Compaction, MovesLargeFilesThatOverlapNothing) {
  Tree tree({.options = {{"target-file-size", "1 kb"}}});
  tree.Commit(Range(0, 10, 0));
  tree.Commit(Range(10, 20, 10));
  const CompactResult result = Compact(tree.store, /*full=*/true);
  EXPECT_EQ(result.files_moved, 2);
  EXPECT_EQ(result.files_written, 0);
  EXPECT_FALSE(Compact(tree.store, /*full=*/true).snapshot_id);
}

TEST(Compaction, IsFullOnceAQuarterOfTheRowsAreSuperseded) {
  Tree tree({});
  Diagnostics findings;
  const auto commit = [&](int64_t begin, int64_t end, int64_t sequence) {
    return CompactAfterCommit(tree.store, tree.Commit(Range(begin, end, sequence), 1 << 20),
                              findings);
  };
  commit(0, 20'000, 0);
  EXPECT_FALSE(commit(19'000, 31'000, 100'000).snapshot_id);
  EXPECT_EQ(commit(0, 10'000, 200'000).rows_dropped, 11'000);
}

TEST(Compaction, ThatLosesARaceRemovesItsFiles) {
  Tree tree({});
  tree.Commit(Range(0, 2000, 0), 1 << 20);
  tree.Commit(Range(1000, 3000, 2000), 1 << 20);
  std::atomic<int> commits = 0;
  RunWorkers(4, [&](int, const std::atomic<bool>&) {
    if (Compact(tree.store, /*full=*/true).snapshot_id) ++commits;
  });
  EXPECT_EQ(commits, 1);
  EXPECT_EQ(tree.store.LatestSnapshot().value().total_record_count, 3000);
  EXPECT_EQ(tree.StoredFiles(), 3U);
}

TEST(Compaction, LosesNothingAndLeavesNoFilesWhereverItFails) {
  for (int at = 1;; ++at) {
    Tree tree({.options = {{"num-sorted-run.compaction-trigger", "2"}}});
    tree.Commit(Range(0, 5, 0));
    const int64_t id = tree.Commit(Range(2, 9, 5));
    const auto before = tree.Visible(tree.Live());
    testing::FaultyFileSystem faulty(tree.fs, {.at = at, .lands = at % 2 == 0});
    Diagnostics findings;
    const bool committed = CompactAfterCommit({faulty, "/t"}, id, findings).snapshot_id.has_value();
    EXPECT_EQ(committed, findings.empty()) << at;
    EXPECT_FALSE(findings.has_errors());
    ASSERT_TRUE(tree.Visible(tree.Live()) == before) << at;
    EXPECT_EQ(tree.StoredFiles(), committed ? 3U : 2U) << at;
    if (!faulty.fired()) break;
  }
}

}  // namespace
}  // namespace lakepact::lsm
