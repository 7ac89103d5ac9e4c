#include "lake/paimon/hash_index.h"

#include <gtest/gtest.h>
#include <map>
#include <string>
#include <vector>

#include "support/memory_file_system.h"

namespace lakepact::paimon {
namespace {

std::map<int, std::string> Files(const HashIndex& index) {
  std::map<int, std::string> files;
  index.ForEachChanged([&](int bucket, std::string_view hashes) { files[bucket] = hashes; });
  return files;
}

TEST(HashIndex, SpillingChangesNoBucketAndNoFile) {
  testing::MemoryFileSystem fs;
  const Store store(fs, "/t");
  TableSchema schema;
  schema.fields = {{.name = "id", .type = {.root = TypeRoot::kInt}}};
  schema.primary_keys = {"id"};
  schema.options["dynamic-bucket.target-row-num"] = "70000";
  const Bucketing bucketing(schema);
  HashIndex held(store, bucketing, {});
  HashIndex spilled(store, bucketing, {}, {}, /*memory_limit=*/200'000);

  // Each chunk repeats all the hashes before it.
  std::vector<int32_t> hashes;
  for (int chunk = 0; chunk < 5; ++chunk) {
    for (int i = 0; i < 30'000; ++i) {
      hashes.push_back(static_cast<int32_t>(hashes.size() * 2654435761U));
    }
    EXPECT_EQ(spilled.Assign(hashes), held.Assign(hashes));
  }
  EXPECT_EQ(spilled.Find(std::vector{hashes[0], hashes[70'000], hashes.back(), 1}),
            (std::vector{0, 1, 2, -1}));
  EXPECT_EQ(Files(spilled).at(1).size(), 4 * 70'000);
  EXPECT_TRUE(Files(spilled) == Files(held));
}

}  // namespace
}  // namespace lakepact::paimon
