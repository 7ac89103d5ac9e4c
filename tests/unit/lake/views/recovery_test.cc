#include <atomic>
#include <functional>

#include "fixture.h"
#include "lake/views/publish.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"

namespace lakepact::publish {
namespace {

/// The local disk, with a call just before and just after each change to it.
class InterruptedDisk final : public FileSystem {
 public:
  /// `interrupt` runs at the moment numbered `moment`, from 1.
  InterruptedDisk(int moment, std::function<void()> interrupt)
      : countdown_(moment), interrupt_(std::move(interrupt)) {}
  bool fired() const { return countdown_ <= 0; }

  std::optional<FileInfo> Stat(std::string_view path) override { return disk_.Stat(path); }
  std::vector<FileInfo> List(std::string_view path) override { return disk_.List(path); }
  std::vector<std::string> ListNames(std::string_view path) override {
    return disk_.ListNames(path);
  }
  std::unique_ptr<InputFile> Open(std::string_view path) override { return disk_.Open(path); }
  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    Tick();
    return disk_.Create(path);
  }
  void Put(std::string_view path, std::string_view bytes) override {
    Tick();
    disk_.Put(path, bytes);
    Tick();
  }
  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    Tick();
    const bool created = disk_.PutIfAbsent(path, bytes);
    Tick();
    return created;
  }
  void Delete(std::string_view path) override {
    Tick();
    disk_.Delete(path);
  }

 private:
  void Tick() {
    if (--countdown_ == 0) interrupt_();
  }
  FileSystem& disk_ = LocalFileSystem();
  int countdown_;
  std::function<void()> interrupt_;
};

enum class Backlog { kFirstView, kCommits, kRollback };

paimon::Options ShortRetention() {
  return {{"snapshot.num-retained.min", "2"},
          {"snapshot.num-retained.max", "2"},
          {"metadata.iceberg.previous-versions-max", "1"}};
}

void Prepare(TestTable& table, Backlog backlog) {
  for (int i = 0; i < 3; ++i) table.Commit("a", i);
  if (backlog == Backlog::kFirstView) return;
  table.Publish();
  if (backlog == Backlog::kRollback) return table.RollBack(1);
  table.Commit("a", 3, /*overwrite=*/true);
  table.Commit("b", 4);
}

using Recovery = ::testing::TestWithParam<Backlog>;
INSTANTIATE_TEST_SUITE_P(Publish, Recovery,
                         ::testing::Values(Backlog::kFirstView, Backlog::kCommits,
                                           Backlog::kRollback));

TEST_P(Recovery, RepeatsAfterAFailureAtEveryWrite) {
  for (int moment = 1;; ++moment) {
    SCOPED_TRACE(moment);
    TestTable table(ShortRetention());
    Prepare(table, GetParam());
    InterruptedDisk disk(moment, [] { throw Error(codes::kIo, "injected"); });
    try {
      Publish(disk, table.root);
    } catch (const Error& error) {
      ASSERT_STREQ(error.what(), "injected");
    }
    if (table.fs.Stat(table.folder + "/version-hint.text")) {
      EXPECT_FALSE(table.LiveFiles(table.View().snapshots.back()).empty());
    }
    table.Publish();
    table.ExpectCurrent();
    if (!disk.fired()) return;
  }
}

TEST_P(Recovery, SurvivesBeingOvertakenAtEveryWrite) {
  for (int moment = 1;; ++moment) {
    SCOPED_TRACE(moment);
    TestTable table(ShortRetention());
    Prepare(table, GetParam());
    InterruptedDisk disk(moment, [&] {
      for (int i = 0; i < 3; ++i) {
        table.Commit("c", i, /*overwrite=*/true);
        table.Publish();
      }
    });
    Publish(disk, table.root);
    table.ExpectCurrent();
    if (!disk.fired()) return;
  }
}

TEST(Publish, RacingWritersShareOneHistory) {
  TestTable table;
  RunWorkers(4, [&](int worker, const std::atomic<bool>&) {
    for (int i = 0; i < 6; ++i) {
      table.Commit(std::to_string(worker), i, /*overwrite=*/i % 3 == 2);
      EXPECT_TRUE(table.fs.Stat(table.Publish()));
    }
  });
  table.ExpectCurrent();
  EXPECT_EQ(table.View().snapshots.size(), 24);
}

}  // namespace
}  // namespace lakepact::publish
