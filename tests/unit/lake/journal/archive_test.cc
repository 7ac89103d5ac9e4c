#include "lake/journal/archive.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "lake/journal/attempt_log.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/errors.h"
#include "support/faulty_file_system.h"
#include "support/io/cleanup.h"
#include "support/memory_file_system.h"

namespace lakepact::testing {
namespace {

using table::Archive;
using table::ArchiveEntry;
using Texts = std::map<std::string, std::string>;

constexpr const char* kFolder = "/lakepact-archive-test";

std::vector<ArchiveEntry> Numbered(int first, int end) {
  std::vector<ArchiveEntry> entries;
  entries.reserve(end - first);
  for (int i = first; i < end; ++i) entries.push_back({std::to_string(i), "of\n" + NewUuid()});
  return entries;
}

bool Add(const Archive& archive, const std::vector<ArchiveEntry>& entries) {
  return archive.Add([&] { return entries; });
}

Texts TextsIn(const Archive& archive) {
  Texts texts;
  for (const std::string& block : archive.Blocks()) {
    for (const ArchiveEntry& entry : table::EntriesOfBlock(block)) {
      EXPECT_TRUE(texts.emplace(entry.key, entry.text).second) << entry.key;
    }
  }
  return texts;
}

bool Holds(const Archive& archive, const std::string& key) {
  return std::ranges::contains(archive.Near(key), key, &ArchiveEntry::key);
}

bool Scrub(ArchiveEntry& entry) {
  if (entry.text != "secret") return false;
  entry.text = "gone";
  return true;
}

class Archives : public ::testing::Test {
 protected:
  MemoryFileSystem fs;
  const Archive archive{fs, kFolder};
};

TEST_F(Archives, ManyEntriesLieInFewFilesAndOneIsFoundByItsBlockAlone) {
  constexpr int kEntries = 40'000;
  for (int first = 0; first < kEntries; first += 1000) {
    ASSERT_TRUE(Add(archive, Numbered(first, first + 1000)));
  }
  EXPECT_GT(fs.ListNames(kFolder).size(), 2U);
  EXPECT_LE(fs.ListNames(kFolder).size(), 5U);
  for (int i = 0; i < kEntries; i += 997) {
    EXPECT_TRUE(Holds(archive, std::to_string(i))) << i;
    EXPECT_LE(archive.Near(std::to_string(i)).size(), 64U);
  }
  EXPECT_TRUE(archive.Near("absent").empty());
  EXPECT_EQ(table::EntriesOfBlock(archive.Blocks(1).at(0)).back().key, "39999");
}

TEST_F(Archives, RacingWritersLoseAndRepeatNothing) {
  ParallelFor(
      8,
      [&](size_t i) {
        // Each shares half of its entries with the next.
        const auto entries = Numbered(static_cast<int>(i) * 50, static_cast<int>(i) * 50 + 100);
        for (bool is_added = false; !is_added;) is_added = Add(archive, entries);
      },
      8);
  EXPECT_EQ(TextsIn(archive).size(), 450U);
  EXPECT_EQ(fs.ListNames(kFolder).size(), 2U);
}

// With two overtaking writers, the number of the slow one's list is free again.
TEST_F(Archives, AWriterThatWasOvertakenDoesNotReportItsEntriesAsHeld) {
  for (const int overtakers : {1, 2}) {
    EXPECT_FALSE(archive.Add([&] {
      for (int i = 0; i < overtakers; ++i) EXPECT_TRUE(Add(archive, {}));
      return Numbered(0, 1);
    }));
    EXPECT_TRUE(TextsIn(archive).empty());
    EXPECT_EQ(fs.ListNames(kFolder).size(), 1U);
  }
}

TEST_F(Archives, AnEditStopsEvenTheFirstWriterFromAddingWhatItCollectedBefore) {
  EXPECT_FALSE(archive.Add([&] {
    EXPECT_EQ(archive.Edit(Scrub), 0);
    return std::vector<ArchiveEntry>{{"a", "secret"}};
  }));
  EXPECT_EQ(fs.ListNames(kFolder), std::vector<std::string>{"list-1"});
}

TEST(Archive, AWriterThatDiesAtAnyStepLeavesItOldOrNew) {
  for (const bool lands : {false, true}) {
    for (int at = 1;; ++at) {
      MemoryFileSystem fs;
      const Archive archive(fs, kFolder);
      ASSERT_TRUE(Add(archive, {{"a", "secret"}}));
      FaultyFileSystem dying(fs, {.at = at, .lands = lands, .crash = true});
      io::BestEffort([&] {
        Add(Archive(dying, kFolder), {{"b", "2"}});
        Archive(dying, kFolder).Edit(Scrub);
      });
      const std::vector<Texts> steps = {
          {{"a", "secret"}}, {{"a", "secret"}, {"b", "2"}}, {{"a", "gone"}, {"b", "2"}}};
      EXPECT_TRUE(std::ranges::contains(steps, TextsIn(archive))) << at;
      EXPECT_TRUE(Add(archive, {{"b", "2"}}));
      archive.Edit(Scrub);
      EXPECT_EQ(TextsIn(archive), steps.back()) << at;
      EXPECT_EQ(fs.ListNames(kFolder).size(), 2U) << at;
      if (!dying.fired()) break;
    }
  }
}

TEST_F(Archives, NoFlippedByteHidesAnEntry) {
  ASSERT_TRUE(Add(archive, Numbered(0, 3)));
  for (const FileInfo& file : fs.List(kFolder)) {
    const std::string sound = fs.Read(file.path);
    for (size_t at = 0; at < sound.size(); ++at) {
      std::string damaged = sound;
      damaged[at] ^= 1;
      fs.Put(file.path, damaged);
      EXPECT_TRUE(Fails([&] { archive.Near("1"); }, codes::kCorrupt)) << file.path << " " << at;
    }
    fs.Delete(file.path);
    EXPECT_TRUE(Fails([&] { archive.Near("1"); }, codes::kCorrupt)) << file.path;
    fs.Put(file.path, sound);
  }
}

TEST_F(Archives, SalvageKeepsEverySoundBlock) {
  ASSERT_TRUE(Add(archive, Numbered(0, 192)));
  fs.Delete(std::string(kFolder) + "/list-1");
  archive.Salvage();
  EXPECT_EQ(TextsIn(archive).size(), 192U);

  const std::string pack = fs.List(kFolder).front().path;
  std::string bytes = fs.Read(pack);
  bytes[100] ^= 1;
  fs.Put(pack, bytes);
  EXPECT_TRUE(archive.FindDamage().value().may_lose_entries);
  archive.Salvage();
  EXPECT_FALSE(archive.FindDamage().has_value());
  EXPECT_EQ(TextsIn(archive).size(), 128U);
  EXPECT_TRUE(Holds(archive, "64"));
}

TEST(AttemptLog, KeepsOnlyItsNewestMegabyte) {
  MemoryFileSystem fs;
  const table::AttemptLog log(fs, kFolder);
  // Random bytes, three megabytes in all.
  constexpr int kAttempts = 750;
  for (int i = 0; i < kAttempts; ++i) {
    std::string text = std::to_string(i) + ' ';
    while (text.size() < 4000) text += static_cast<char>(RandomBits());
    log.Add(i, text);
  }
  int64_t bytes = 0;
  for (const FileInfo& file : fs.List(log.archive().folder())) bytes += file.size;
  EXPECT_LE(bytes, (1 << 20) + 16 * 4100);
  const std::vector<std::string> kept = log.Newest();
  EXPECT_GT(kept.size(), 200U);
  for (int i = kAttempts; const std::string& text : kept) EXPECT_EQ(std::stoi(text), --i);
  EXPECT_EQ(log.Newest(20), std::vector(kept.begin(), kept.begin() + 20));
}

}  // namespace
}  // namespace lakepact::testing
