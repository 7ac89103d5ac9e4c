#include <sys/resource.h>

#include <filesystem>

#include "fixture.h"

namespace lakepact::source {
namespace {

class Files : public SourceTest {
 protected:
  // Each file's only value is its own name.
  void Make(const Strings& names) const {
    for (const std::string& name : names) Write(name, "a\n" + name);
  }
  std::unique_ptr<Source> At(Strings locations) const {
    for (std::string& location : locations) location = dir / location;
    return OpenFiles(LocalFileSystem(), locations);
  }
  Strings Found(const Strings& locations) const { return ReadRows(*At(locations), {"a"}); }
};

TEST_F(Files, FolderIsReadInDepthAndOnce) {
  Make({"b.csv", "a/z.csv", "_SUCCESS", ".b.csv.crc", "_temporary/c.csv"});
  std::filesystem::create_directory_symlink(dir.path(), dir / "a/loop");
  std::filesystem::create_symlink(dir / "b.csv", dir / "link.csv");
  EXPECT_THAT(Found({"", "a/../b.csv"}), ElementsAre("a/z.csv", "b.csv"));
  EXPECT_THAT(Found({"**/z.csv"}), ElementsAre("a/z.csv"));
}

TEST_F(Files, ExpandsGlobs) {
  Make({"a1.csv", "a2.csv", "a[1].csv", "_x.csv", "d/e/b.csv", "d/c.tsv", "[x]/f.tsv"});
  EXPECT_THAT(Found({"a?.csv"}), ElementsAre("a1.csv", "a2.csv"));
  EXPECT_THAT(Found({"a[2-9].csv"}), ElementsAre("a2.csv"));
  EXPECT_THAT(Found({"a[1].csv"}), ElementsAre("a[1].csv"));
  EXPECT_THAT(Found({"[x]/*.tsv"}), ElementsAre("[x]/f.tsv"));
  EXPECT_THAT(Found({"_*"}), ElementsAre("_x.csv"));
  EXPECT_THAT(Found({"**/*.csv"}), ElementsAre("a1.csv", "a2.csv", "a[1].csv", "d/e/b.csv"));
  EXPECT_THAT(Found({"d/**"}), ElementsAre("d/c.tsv", "d/e/b.csv"));
}

TEST_F(Files, EveryLocationMustYieldAFile) {
  Make({"a.csv", "empty/_SUCCESS"});
  for (const char* location : {"b.csv", "*.json", "empty", "a.csv/*"}) {
    EXPECT_TRUE(Fails([&] { At({"a.csv", location}); }, codes::kNotFound, location));
  }
}

TEST_F(Files, UnknownFormatIsRefusedOrSkippedWithAWarning) {
  Make({"a.csv", "notes.txt"});
  EXPECT_TRUE(Fails([&] { At({""}); }, codes::kUnsupported, "notes.txt"));
  Diagnostics findings;
  const auto open = [&](const Strings& all) { return OpenFiles(LocalFileSystem(), all, findings); };
  EXPECT_TRUE(Fails([&] { open({dir.path(), dir / "notes.txt"}); }, codes::kUnsupported));
  EXPECT_TRUE(Fails([&] { open({dir / "*.txt"}); }, codes::kUnsupported));
  EXPECT_EQ(open({dir.path()})->inputs().size(), 1);
  ASSERT_EQ(findings.all().size(), 1);
  EXPECT_FALSE(findings.has_errors());
}

TEST_F(Files, MagicBytesSettleCompression) {
  for (const auto compress : {Gzip, Zstd}) {
    const std::string members = compress("a\n1") + compress("") + compress("2\n3\n");
    for (const char* name : {"t.csv", "t.csv.GZ", "t.csv.zstd"}) {
      EXPECT_THAT(Rows(name, members, {"a"}), ElementsAre("12", "3"));
    }
  }
  EXPECT_THAT(Rows("t.csv.gz", "a\n1\n", {"a"}), ElementsAre("1"));
}

TEST_F(Files, DamagedCompressionIsAnError) {
  for (const std::string& whole : {Gzip("a\n1\n2\n"), Zstd("a\n1\n2\n")}) {
    Strings damaged = {whole + "junk after the end"};
    for (size_t size = 0; size < whole.size(); ++size) damaged.push_back(whole.substr(0, size));
    for (const std::string& bytes : damaged) {
      EXPECT_TRUE(Fails([&] { Rows("t.csv.gz", bytes, {"a"}); }, codes::kCorrupt, "t.csv.gz"))
          << bytes.size();
    }
  }
}

TEST_F(Files, ManyFilesNeedFewDescriptors) {
  Strings names;
  for (int i = 1000; i < 2000; ++i) names.push_back(std::to_string(i) + ".csv");
  Make(names);
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &before), 0);
  const rlimit few{256, before.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &few), 0);
  EXPECT_NO_THROW(EXPECT_EQ(Found({""}), names));
  ::setrlimit(RLIMIT_NOFILE, &before);
}

TEST_F(Files, NoticesAFileThatChanged) {
  const auto source = Open("t.csv", "a\n1\n");
  Write("t.csv", "a\n1\n2\n");
  EXPECT_TRUE(Fails([&] { ReadRows(*source, {"a"}); }, codes::kIo, "changed"));
  std::filesystem::remove(dir / "t.csv");
  EXPECT_TRUE(Fails([&] { ReadRows(*source, {"a"}); }, codes::kNotFound, "t.csv"));
}

TEST_F(Files, FingerprintDependsOnBytesAlone) {
  const std::string large = "a\n" + std::string(1 << 20, '1');
  Write("a.csv", large + "1");
  Write("copy.csv", large + "1");
  Write("b.csv", large + "2");
  const auto of = [&](const Strings& names) { return At(names)->Fingerprint(); };
  EXPECT_EQ(of({"a.csv", "b.csv"}), of({"b.csv", "copy.csv"}));
  EXPECT_NE(of({"a.csv"}), of({"b.csv"}));
  EXPECT_NE(of({"a.csv", "copy.csv", "b.csv"}), of({"b.csv"}));
}

}  // namespace
}  // namespace lakepact::source
