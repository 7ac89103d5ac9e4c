#include "support/columnar/reorder.h"

#include <arrow/array/builder_binary.h>
#include <gtest/gtest.h>
#include <algorithm>
#include <numeric>
#include <random>

#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

ArrayPtr RandomText(int rows, size_t longest, bool has_nulls, std::mt19937& random) {
  arrow::StringBuilder builder;
  for (int row = 0; row < rows; ++row) {
    std::string value(random() % (longest + 1), ' ');
    std::ranges::generate(value, [&] { return static_cast<char>('a' + random() % 26); });
    Check(has_nulls && random() % 3 == 0 ? builder.AppendNull() : builder.Append(value));
  }
  return Unwrap(builder.Finish());
}

TEST(Reorder, TextComesOutAsFromArrowsKernel) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const ArrayPtr text = RandomText(80, seed % 50, seed % 2 == 0, random)->Slice(seed % 11, 60);
    Rows rows(text->length());
    std::ranges::iota(rows, 0);
    std::ranges::shuffle(rows, random);
    rows.resize(seed % 61);
    const ArrayPtr reordered = Reorder(*text, rows);
    ASSERT_TRUE(reordered->ValidateFull().ok()) << seed;
    ASSERT_TRUE(reordered->Equals(Take(text, rows))) << seed;
  }
}

}  // namespace
}  // namespace lakepact::columnar
