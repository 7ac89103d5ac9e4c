#include "sources/stream/arrow_stream.h"

#include <arrow/array/array_binary.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lakepact/diagnostic.h"
#include "support/columnar/arrays.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

using ::testing::ElementsAre;

constexpr int64_t kPlenty = 1 << 30;

std::unique_ptr<Source> OpenChunks(const arrow::ArrayVector& chunks, int64_t memory_limit) {
  const auto schema = arrow::schema({arrow::field("A", chunks.front()->type())});
  arrow::RecordBatchVector batches;
  batches.reserve(chunks.size());
  for (const columnar::ArrayPtr& chunk : chunks) {
    batches.push_back(arrow::RecordBatch::Make(schema, chunk->length(), {chunk}));
  }
  return OpenArrowStream({columnar::Unwrap(arrow::RecordBatchReader::Make(batches, schema))},
                         memory_limit);
}

std::unique_ptr<Source> OpenLetters(int64_t memory_limit) {
  return OpenChunks(
      {columnar::TextArray({"x", "y"}), columnar::TextArray({}), columnar::TextArray({"z"})},
      memory_limit);
}

// Each value after its row's number.
std::vector<std::string> ReadNumbered(Source& source) {
  std::vector<std::string> rows;
  const auto scan = source.StartScan({"a"});
  const auto reader = scan->NewReader();
  for (Batch batch; reader->Next(batch);) {
    const arrow::StringArray values(columnar::Plain(batch.columns[0])->data());
    for (int64_t i = 0; i < batch.rows; ++i) {
      rows.push_back(std::to_string(batch.RowNumber(i)) + values.GetString(i));
    }
  }
  return rows;
}

TEST(ArrowStream, IsScannedTwiceWithoutACopy) {
  const columnar::ArrayPtr first = columnar::TextArray({"x", "y"});
  const auto source = OpenChunks({first}, kPlenty);
  EXPECT_THAT(ReadNumbered(*source), ElementsAre("1x", "2y"));
  Batch batch;
  ASSERT_TRUE(source->StartScan({"a", "b"})->NewReader()->Next(batch));
  EXPECT_EQ(batch.columns[0]->data()->buffers[2]->data(), first->data()->buffers[2]->data());
  EXPECT_EQ(batch.columns[1], nullptr);
}

TEST(ArrowStream, HasTheSameRowsAndFingerprintWhereverItIsKept) {
  const std::string fingerprint = OpenLetters(kPlenty)->Fingerprint();
  // No batch fits, only the first does, and both do.
  for (const int64_t memory_limit : {int64_t{0}, int64_t{24} << 10, kPlenty}) {
    const auto source = OpenLetters(memory_limit);
    EXPECT_THAT(ReadNumbered(*source), ElementsAre("1x", "2y", "3z"));
    EXPECT_THAT(ReadNumbered(*source), ElementsAre("1x", "2y", "3z"));
    EXPECT_EQ(source->Fingerprint(), fingerprint);
  }
}

TEST(ArrowStream, SpoolsADictionary) {
  const auto encoded =
      columnar::Unwrap(arrow::compute::DictionaryEncode(columnar::TextArray({"x", "y", "x"})));
  EXPECT_THAT(ReadNumbered(*OpenChunks({encoded.make_array()}, 0)), ElementsAre("1x", "2y", "3x"));
}

TEST(ArrowStream, KeepsOnlyTheFingerprintOfItsLastScan) {
  const auto source = OpenLetters(kPlenty);
  source->ExpectLastScan();
  EXPECT_THAT(ReadNumbered(*source), ElementsAre("1x", "2y", "3z"));
  EXPECT_EQ(source->Fingerprint(), OpenLetters(kPlenty)->Fingerprint());
  EXPECT_THROW(ReadNumbered(*source), Error);
}

TEST(ArrowStream, FingerprintFollowsTheValues) {
  const auto of = [](std::string_view value) {
    return OpenChunks({columnar::TextArray({value})}, kPlenty)->Fingerprint();
  };
  EXPECT_EQ(of("x"), of("x"));
  EXPECT_NE(of("x"), of("y"));
}

}  // namespace
}  // namespace lakepact::source
