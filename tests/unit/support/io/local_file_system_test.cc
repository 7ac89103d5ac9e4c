#include <gtest/gtest.h>
#include <atomic>

#include "lakepact/file_system.h"
#include "support/base/parallel.h"
#include "support/errors.h"
#include "support/io/path.h"
#include "support/temp_dir.h"

namespace lakepact::testing {
namespace {

class LocalDisk : public ::testing::Test {
 protected:
  TempDir dir;
  FileSystem& fs = LocalFileSystem();
};

TEST_F(LocalDisk, PutCreatesFoldersAndReplaces) {
  fs.Put(dir / "a/b/hint", "1");
  fs.Put(dir / "a/b/hint", "22");
  EXPECT_EQ(fs.Read("file://" + dir / "a/b/hint"), "22");
  EXPECT_EQ(fs.ListNames(dir / "a/b"), std::vector<std::string>{"hint"});
}

TEST_F(LocalDisk, ExactlyOneRacingCreateWins) {
  std::atomic<int> winners = 0;
  std::atomic<size_t> winner = 0;
  ParallelFor(
      8,
      [&](size_t i) {
        if (!fs.PutIfAbsent(dir / "snapshot", std::to_string(i))) return;
        ++winners;
        winner = i;
      },
      8);
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(fs.Read(dir / "snapshot"), std::to_string(winner));
  EXPECT_EQ(fs.List(dir.path()).size(), 1U);
}

TEST_F(LocalDisk, AnUnclosedFileIsRemoved) {
  fs.Create(dir / "data")->Write("half");
  EXPECT_FALSE(fs.Stat(dir / "data"));
}

TEST_F(LocalDisk, FailuresNameThePath) {
  EXPECT_TRUE(Fails([&] { fs.Read(dir / "gone"); }, codes::kNotFound, "gone"));
  EXPECT_TRUE(Fails([&] { fs.Read(dir.path()); }, codes::kIo, "Is a directory"));
  EXPECT_FALSE(fs.ReadIfExists(dir / "gone"));
  EXPECT_TRUE(fs.List(dir / "gone").empty());
}

TEST(Path, LocalPathsBecomeFileUris) {
  EXPECT_EQ(io::ToUri("file:/a/./b c/../d%20/"), "file:///a/d%20");
  EXPECT_EQ(io::ToUri("s3://bucket/key/"), "s3://bucket/key");
  EXPECT_EQ(io::Parent("/a"), "/");
  EXPECT_EQ(io::BaseName("a"), "a");
}

}  // namespace
}  // namespace lakepact::testing
