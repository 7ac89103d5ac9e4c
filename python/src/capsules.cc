#include "capsules.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <utility>

#include "support/columnar/status.h"

namespace lakepact::python {
namespace {

constexpr const char* kStreamName = "arrow_array_stream";
constexpr const char* kWhat = "the Arrow stream";

// Releases the stream, unless a consumer has taken it, and frees the structure.
struct StreamDeleter {
  void operator()(ArrowArrayStream* stream) const {
    if (stream->release != nullptr) stream->release(stream);
    delete stream;
  }
};
using Stream = std::unique_ptr<ArrowArrayStream, StreamDeleter>;

Stream Export(std::shared_ptr<arrow::RecordBatchReader> rows) {
  Stream stream(new ArrowArrayStream{});
  columnar::Check(arrow::ExportRecordBatchReader(std::move(rows), stream.get()));
  return stream;
}

Stream TakeStream(nb::handle rows) {
  const nb::object capsule = rows.attr("__arrow_c_stream__")();
  auto* const theirs =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamName));
  if (theirs == nullptr) throw nb::python_error();
  if (theirs->release == nullptr) {
    throw Error(codes::kInvalidArgument, "the Arrow stream has been read already");
  }
  return Stream(new ArrowArrayStream(std::exchange(*theirs, {})));
}

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> ImportStream(nb::handle rows) {
  const Stream stream = TakeStream(rows);
  const nb::gil_scoped_release unlocked;
  return columnar::Unwrap(arrow::ImportRecordBatchReader(stream.get()), codes::kIo, kWhat);
}

nb::capsule ToCapsule(std::shared_ptr<arrow::RecordBatchReader> rows) {
  return {Export(std::move(rows)).release(), kStreamName,
          [](void* stream) noexcept { StreamDeleter()(static_cast<ArrowArrayStream*>(stream)); }};
}

nb::capsule ToCapsule(const arrow::Schema& schema) {
  auto exported = std::make_unique<ArrowSchema>();
  columnar::Check(arrow::ExportSchema(schema, exported.get()));
  return {exported.release(), "arrow_schema", [](void* pointer) noexcept {
            const std::unique_ptr<ArrowSchema> owned(static_cast<ArrowSchema*>(pointer));
            if (owned->release != nullptr) owned->release(owned.get());
          }};
}

}  // namespace lakepact::python
