#include "sources/files/arrow_stream.h"

#include <arrow/array/array_base.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "fixture.h"
#include "support/columnar/arrays.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

std::unique_ptr<Source> OpenChunks(const std::vector<columnar::ArrayPtr>& chunks) {
  const auto schema = arrow::schema({arrow::field("A", arrow::utf8())});
  arrow::RecordBatchVector batches;
  batches.reserve(chunks.size());
  for (const columnar::ArrayPtr& chunk : chunks) {
    batches.push_back(arrow::RecordBatch::Make(schema, chunk->length(), {chunk}));
  }
  ArrowArrayStream stream{};
  columnar::Check(arrow::ExportRecordBatchReader(
      columnar::Unwrap(arrow::RecordBatchReader::Make(batches, schema)), &stream));
  return OpenArrowStream(stream);
}

TEST(ArrowStream, IsScannedTwiceWithoutACopy) {
  const columnar::ArrayPtr first = columnar::TextArray({"x", "y"});
  const auto source = OpenChunks({first, columnar::TextArray({}), columnar::TextArray({"z"})});
  EXPECT_THAT(ReadRows(*source, {"a", "b"}), ElementsAre("x|-", "y|-", "z|-"));
  Batch batch;
  ASSERT_TRUE(source->StartScan({"a"})->NewReader()->Next(batch));
  EXPECT_EQ(batch.columns[0]->data()->buffers[2]->data(), first->data()->buffers[2]->data());
}

TEST(ArrowStream, FingerprintFollowsTheValues) {
  const auto of = [](std::string_view value) {
    return OpenChunks({columnar::TextArray({value})})->Fingerprint();
  };
  EXPECT_EQ(of("x"), of("x"));
  EXPECT_NE(of("x"), of("y"));
}

}  // namespace
}  // namespace lakepact::source
