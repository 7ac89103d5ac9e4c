#include <fmt/format.h>
#include <atomic>

#include "lake/paimon/table/runs.h"
#include "support/base/parallel.h"
#include "support/faulty_file_system.h"
#include "support/memory_file_system.h"
#include "unit/lake/paimon/table/fixture.h"

namespace lakepact::table {
namespace {

using testing::Fault;
using testing::FaultyFileSystem;

CommitOptions RunOf(std::string id, std::string fingerprint = "f") {
  return {.run = {.id = std::move(id),
                  .fingerprint = std::move(fingerprint),
                  .properties = {{"k", "v"}}},
          .note = "note"};
}

TEST(Runs, OutliveTheirSnapshots) {
  TestTable t;
  t.Put(R"([[1, "a"]])", RunOf("../r"));
  t.Put(R"([[2, "b"]])");
  LocalFileSystem().Delete(t.store.SnapshotPath(1));
  const CommittedRun found = t.Bind().FindRun("../r").value();
  EXPECT_EQ(found.snapshot_id, 1);
  EXPECT_EQ(found.note, "note");
  EXPECT_EQ(found.run.properties.at("k"), "v");
  EXPECT_TRUE(t.Put(R"([[1, "a"]])", RunOf("../r")).already_committed);
  EXPECT_TRUE(Fails([&] { t.Put(R"([[3, "c"]])", RunOf("../r", "other")); }, codes::kRunIdReused));
  EXPECT_EQ(t.Read(), (Rows{"1|a", "2|b"}));
  EXPECT_EQ(t.CountFiles(".parquet"), 2);
}

TEST(Runs, AreJudgedByTheirFilesOrNotAtAllOnceTheSnapshotHasExpired) {
  TestTable t;
  t.Put(R"([[1, "a"]])");
  t.Put(R"([[2, "b"]])");
  const std::string file = t.store.DeltaEntries(*t.store.FindSnapshot(1)).at(0).file.file_name;
  const RunLog log(t.store);
  log.Claim({.committed = {.snapshot_id = 1, .run = {.id = "proven"}}, .data_file = file});
  log.Claim({.committed = {.snapshot_id = 1, .run = {.id = "doubtful"}}, .data_file = "gone"});
  EXPECT_FALSE(log.Find("doubtful"));
  LocalFileSystem().Delete(t.store.SnapshotPath(1));
  EXPECT_TRUE(log.Find("proven"));
  EXPECT_TRUE(
      Fails([&] { t.Put(R"([[3, "c"]])", RunOf("doubtful")); }, codes::kCommitUnknown, "expired"));
  EXPECT_EQ(t.CountFiles(".parquet"), 2);
}

TEST(Runs, CostTheSameWhateverTheHistory) {
  TestTable t;
  t.definition.options = {{"write-only", "true"}};
  std::vector<int> operations;
  for (int i = 0; i < 20; ++i) {
    FaultyFileSystem counter(LocalFileSystem());
    t.Put(R"([[1, "a"]])", RunOf(fmt::to_string(i)), {}, &counter);
    operations.push_back(counter.operations());
  }
  EXPECT_EQ(operations.back(), operations[1]);
}

TEST(Runs, CommitOnceEachWhenWritersRace) {
  constexpr int kRuns = 12;
  TestTable t;
  t.definition.options = {{"write-only", "true"}};
  std::atomic<int> committed = 0;
  // Workers come in pairs that submit the same runs.
  RunWorkers(6, [&](int worker, const std::atomic<bool>&) {
    for (int run = worker / 2; run < kRuns; run += 3) {
      const CommitResult result =
          t.Put(fmt::format(R"([[{}, "a"]])", run), RunOf(fmt::to_string(run)));
      committed += result.already_committed ? 0 : 1;
    }
  });
  EXPECT_EQ(committed, kRuns);
  EXPECT_EQ(std::ssize(t.Read()), kRuns);
  EXPECT_EQ(t.CountFiles(".parquet"), kRuns);
  EXPECT_EQ(t.CountFiles("manifest-list-"), 2 * kRuns);
  EXPECT_EQ(t.CountFiles("/claims/"), 0);
}

enum class Work { kCreate, kMergingAppend, kOverwrite };

// False once the fault lies beyond the work's last operation.
bool SurvivesFault(Work work, Fault fault) {
  SCOPED_TRACE(fmt::format("at {}, lands {}, crash {}", fault.at, fault.lands, fault.crash));
  testing::MemoryFileSystem memory;
  TestTable t(memory);
  t.definition.options = {{"manifest.merge-min-count", "2"}};
  if (work != Work::kCreate) t.Put(R"([[1, "a"]])");
  if (work == Work::kMergingAppend) t.Put(R"([[2, "a"]])");
  const Rows before = t.Read();
  Rows after = work == Work::kOverwrite ? Rows() : before;
  after.emplace_back("3|b");
  CommitOptions options = RunOf("r");
  const WriteOptions write{.overwrite = work == Work::kOverwrite};

  FaultyFileSystem fs(memory, fault);
  try {
    t.Put(R"([[3, "b"]])", options, write, &fs);
    EXPECT_EQ(t.Read(), after);
  } catch (const Error& error) {
    if (error.code() != codes::kCommitUnknown) {
      EXPECT_EQ(error.code().name, codes::kIo.name) << error.what();
      EXPECT_EQ(t.Read(), before);
      EXPECT_TRUE(fault.crash || t.CountFiles(".parquet") == std::ssize(before));
    }
  }
  const bool landed = t.Read() != before;
  EXPECT_EQ(t.Read(), landed ? after : before);
  // A run that did not commit has no hold on its id.
  if (!landed) options.run.fingerprint = "corrected";
  EXPECT_EQ(t.Put(R"([[3, "b"]])", options, write).already_committed, landed);
  EXPECT_EQ(t.Read(), after);
  EXPECT_EQ(t.CountFiles("/runs/"), 1);
  return fs.fired();
}

using Faults = ::testing::TestWithParam<std::tuple<Work, bool, bool>>;

TEST_P(Faults, LeaveTheTableOldOrNewAndTheRunCompletesOnce) {
  const auto [work, lands, crash] = GetParam();
  int at = 1;
  while (SurvivesFault(work, {.at = at, .lands = lands, .crash = crash})) ++at;
  EXPECT_GT(at, 20);
}

INSTANTIATE_TEST_SUITE_P(All, Faults,
                         ::testing::Combine(::testing::Values(Work::kCreate, Work::kMergingAppend,
                                                              Work::kOverwrite),
                                            ::testing::Bool(), ::testing::Bool()));

}  // namespace
}  // namespace lakepact::table
