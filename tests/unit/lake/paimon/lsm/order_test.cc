// The parts that need no files: the order of keys and versions, and which runs are picked.

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gtest/gtest.h>
#include <deque>
#include <numeric>

#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/lsm/policy.h"
#include "lake/rows/keys.h"
#include "support/columnar/status.h"
#include "support/errors.h"

namespace lakepact::lsm {
namespace {

using testing::Fails;
using Columns = std::vector<std::pair<std::shared_ptr<arrow::DataType>, std::string>>;

std::shared_ptr<arrow::RecordBatch> Batch(const Columns& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [type, json] : columns) {
    fields.push_back(arrow::field("c", type));
    arrays.push_back(columnar::Unwrap(arrow::json::ArrayFromJSONString(type, json)));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), arrays[0]->length(), arrays);
}

// The rows ascend strictly, also when sliced, and as the manifests' keys.
void ExpectAscending(const Columns& columns) {
  const auto batch = Batch(columns);
  SCOPED_TRACE(batch->ToString());
  std::vector<int> indexes(columns.size());
  std::ranges::iota(indexes, 0);
  const Keys keys(*batch, indexes);
  for (int64_t b = 0; b < keys.size(); ++b) {
    const Keys one(*batch->Slice(b, 1), indexes);
    for (int64_t a = 0; a < keys.size(); ++a) {
      EXPECT_EQ(keys.Compare(a, one, 0), a <=> b) << a << " and " << b;
      EXPECT_EQ(CompareKeys(KeyAt(*batch, indexes, a), KeyAt(*batch, indexes, b)), a <=> b);
      EXPECT_EQ(keys.Seek(a, one, 0), std::max(a, b));
    }
  }
}

TEST(Keys, OrderEveryTypeAloneAndInFrontOfAnother) {
  const Columns cases = {
      {arrow::int8(), "[-128, -1, 0, 127]"},
      {arrow::int16(), "[-32768, -1, 255, 256]"},
      {arrow::date32(), "[-719162, -1, 0, 20000]"},
      {arrow::int64(), "[-9223372036854775808, -1, 0, 9223372036854775807]"},
      {arrow::timestamp(arrow::TimeUnit::MICRO), "[-1000, -1, 1, 1000]"},
      {arrow::float32(), "[-Inf, -1.5, 1e-30, NaN]"},
      {arrow::float64(), "[-2, -1, Inf, NaN]"},
      {arrow::decimal128(18, 2), R"(["-9999999999999999.99", "-0.01", "0.00", "2.56"])"},
      {arrow::decimal128(38, 0),
       R"(["-18446744073709551617", "-1", "9223372036854775808", "18446744073709551616"])"},
      {arrow::binary(), R"(["", "\u0000", "\u0000\u0000", "\u0001"])"},
      // UTF-16 would put the last of these before the third.
      {arrow::utf8(), R"(["a", "a\u0000", "\uff5e", "\ud83d\ude00"])"}};
  for (const auto& column : cases) {
    ExpectAscending({column});
    ExpectAscending({column, {arrow::int64(), "[9223372036854775807, 1, -1, -9]"}});
  }
  ExpectAscending({{arrow::boolean(), "[false, false, true]"}, {arrow::utf8(), R"(["a","b",""])"}});
}

TEST(Keys, TakeBothZerosForOneAndRefuseNull) {
  const std::vector<int> first = {0};
  const Keys zeros(*Batch({{arrow::float64(), "[-0.0, 0.0]"}}), first);
  EXPECT_TRUE(std::is_eq(zeros.Compare(0, zeros, 1)));
  EXPECT_TRUE(Fails([&] { return Keys(*Batch({{arrow::int32(), "[1, null]"}}), first); },
                    codes::kInvalidArgument, "holds null"));
}

TEST(Versions, PutNullFirstInBothDirectionsAndFallBackOnTheSequenceNumber) {
  for (const bool descending : {false, true}) {
    const auto batch = Batch(
        {{arrow::int32(), descending ? "[null, null, 7, 7, 7, 2]" : "[null, null, 2, 2, 2, 7]"},
         {arrow::utf8(), R"([null, "x", null, "a", "a", null])"},
         {arrow::int64(), "[9, 8, 7, 5, 6, 0]"}});
    const Versions versions(
        *batch, {.version_columns = {0, 1}, .descending = descending, .counter_columns = {2}});
    for (int64_t a = 0; a < 6; ++a) {
      for (int64_t b = 0; b < 6; ++b) EXPECT_EQ(versions.Compare(a, versions, b), a <=> b);
    }
  }
}

std::optional<Pick> PickOf(const std::vector<std::pair<int, int64_t>>& levels_and_sizes) {
  std::vector<SortedRun> runs;
  runs.reserve(levels_and_sizes.size());
  for (const auto& [level, size] : levels_and_sizes)
    runs.push_back({.level = level, .bytes = size});
  return PickUniversal(runs, Policy({}, /*has_key=*/true));
}

TEST(Universal, FollowsJavasRules) {
  EXPECT_EQ(PickOf({{0, 9}, {0, 9}, {0, 9}, {5, 1}}), std::nullopt);
  // Size amplification.
  EXPECT_EQ(PickOf({{0, 1}, {0, 5}, {0, 20}, {0, 175}, {5, 100}}), (Pick{5, 5}));
  EXPECT_EQ(PickOf({{0, 1}, {0, 5}, {0, 20}, {0, 174}, {5, 100}}), std::nullopt);
  // Size ratio, to just below the next run.
  EXPECT_EQ(PickOf({{0, 1}, {0, 1}, {0, 2}, {0, 4}, {5, 100}}), (Pick{4, 4}));
  EXPECT_EQ(PickOf({{0, 1}, {0, 1}, {3, 9}, {4, 30}, {5, 100}}), (Pick{2, 2}));
  // Level 0 is no place for the output, so the pick grows through the next higher level.
  EXPECT_EQ(PickOf({{0, 1}, {0, 1}, {0, 9}, {3, 30}, {5, 100}}), (Pick{4, 3}));
  EXPECT_EQ(PickOf({{0, 1}, {0, 1}, {1, 9}, {4, 30}, {5, 100}}), (Pick{3, 1}));
  EXPECT_EQ(PickOf({{0, 1}, {0, 1}, {0, 9}, {0, 30}, {0, 100}}), (Pick{5, 5}));
  // The count of runs.
  EXPECT_EQ(PickOf({{0, 1}, {0, 3}, {2, 9}, {3, 27}, {4, 81}, {5, 900}}), (Pick{2, 1}));
}

TEST(SmallFiles, AreRewrittenALogarithmicNumberOfTimes) {
  const Policy policy({}, /*has_key=*/false);
  std::deque<paimon::ManifestEntry> all;
  Entries live;
  int64_t rewritten = 0;
  constexpr int64_t kCommits = 4096;
  for (int commit = 0; commit < kCommits; ++commit) {
    live.push_back(&all.emplace_back(paimon::ManifestEntry{.file = {.file_size = 1000}}));
    const Entries picked = PickSmallFiles(live, policy, /*full=*/false);
    if (picked.empty()) continue;
    ASSERT_GE(picked.size(), 5U);
    std::erase_if(live, [&](const auto* file) { return std::ranges::contains(picked, file); });
    live.push_back(
        &all.emplace_back(paimon::ManifestEntry{.file = {.file_size = CountBytes(picked)}}));
    rewritten += CountBytes(picked);
    ASSERT_LE(live.size(), 12U);
  }
  EXPECT_LE(rewritten, 12 * kCommits * 1000);
}

}  // namespace
}  // namespace lakepact::lsm
