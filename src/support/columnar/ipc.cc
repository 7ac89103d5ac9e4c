#include "support/columnar/ipc.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <utility>

#include "support/columnar/status.h"

namespace lakepact::columnar {

std::shared_ptr<arrow::Buffer> ToIpc(const arrow::RecordBatch& rows, int64_t expected_bytes) {
  const auto out =
      Unwrap(arrow::io::BufferOutputStream::Create(expected_bytes + expected_bytes / 8));
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(out, rows.schema()));
  Check(writer->WriteRecordBatch(rows));
  Check(writer->Close());
  return Unwrap(out->Finish());
}

std::shared_ptr<arrow::RecordBatch> FromIpc(std::shared_ptr<arrow::Buffer> bytes) {
  arrow::io::BufferReader in(std::move(bytes));
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  return Unwrap(Unwrap(arrow::ipc::RecordBatchStreamReader::Open(&in, options))->Next());
}

}  // namespace lakepact::columnar
