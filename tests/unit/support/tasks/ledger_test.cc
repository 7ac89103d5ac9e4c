#include "support/tasks/ledger.h"

#include <gmock/gmock.h>
#include <memory>

#include "support/errors.h"
#include "support/memory_file_system.h"

namespace lakepact::distributed {
namespace {

using lakepact::testing::Fails;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class LedgerTest : public ::testing::Test {
 protected:
  LedgerFileSystem StartTask() { return {fs_, "/t", id_}; }
  std::vector<std::string> DataFiles() { return fs_.ListNames("/t/bucket-0"); }
  std::vector<std::string> Entries() { return fs_.ListNames("/t/lakepact/pending"); }

  lakepact::testing::MemoryFileSystem fs_;
  std::unique_ptr<Ledger> ledger_ = std::make_unique<Ledger>(fs_, "/t");
  std::string id_ = ledger_->id();
};

TEST_F(LedgerTest, KeepsTheFilesOfOneAttempt) {
  for (const char* const path : {"/t/bucket-0/winner", "/t/bucket-0/loser"}) {
    LedgerFileSystem task = StartTask();
    task.WriteNew(path, "rows");
    task.HandOver();
  }
  ledger_->Keep({"/t/bucket-0/winner"});
  ledger_.reset();
  EXPECT_THAT(DataFiles(), ElementsAre("winner"));
  EXPECT_THAT(Entries(), IsEmpty());
}

TEST_F(LedgerTest, RemovesTheFilesOfATaskThatNeverEnds) {
  LedgerFileSystem task = StartTask();
  task.WriteNew("/t/bucket-0/killed", "rows");
  ledger_.reset();
  EXPECT_THAT(DataFiles(), IsEmpty());
}

TEST_F(LedgerTest, ATaskThatOutlivesTheRunLeavesNothing) {
  {
    LedgerFileSystem task = StartTask();
    ledger_.reset();
    EXPECT_TRUE(
        Fails([&] { task.WriteNew("/t/bucket-0/late", "rows"); }, codes::kIo, "does not find"));
    EXPECT_THAT(DataFiles(), IsEmpty());
    EXPECT_TRUE(Fails([&] { task.HandOver(); }, codes::kIo, "does not find the run"));
  }
  EXPECT_THAT(DataFiles(), IsEmpty());
  EXPECT_THAT(Entries(), IsEmpty());
  EXPECT_TRUE(Fails([&] { StartTask(); }, codes::kIo, "does not find the run"));
}

TEST_F(LedgerTest, LeavesAnotherRunAlone) {
  const Ledger other(fs_, "/t");
  LedgerFileSystem task(fs_, "/t", other.id());
  task.WriteNew("/t/bucket-0/theirs", "rows");
  ledger_.reset();
  task.HandOver();
  EXPECT_THAT(DataFiles(), ElementsAre("theirs"));
}

}  // namespace
}  // namespace lakepact::distributed
