#include "support/io/spill_file.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <filesystem>
#include <vector>

namespace lakepact::io {
namespace {

TEST(SpillFile, GivesBackAnyRangeOfWhatItTook) {
  std::vector<std::byte> bytes(700'001);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i * 31 + i / 251);
  SpillFile file;
  size_t done = 0;
  for (const size_t size : {0, 1, 15, 17, 600'000, 99'968}) {
    EXPECT_EQ(file.Append(std::span(bytes).subspan(done, size)), static_cast<int64_t>(done));
    done += size;
  }
  for (const int64_t offset : {0, 1, 16, 33, 4095, 262'145, 700'001}) {
    std::vector<std::byte> read(bytes.size() - offset);
    file.Read(offset, read);
    EXPECT_TRUE(std::ranges::equal(read, std::span(bytes).subspan(offset))) << offset;
  }
}

TEST(SpillFolder, IsPrivateAndGoesWithItsOwner) {
  std::filesystem::path path;
  {
    const SpillFolder folder;
    path = folder.path();
    EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
    std::filesystem::create_directory(path / "inner");
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace lakepact::io
