#pragma once

// One batch with its schema, in Arrow's stream format.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>

namespace lakepact::columnar {

/// `expected_bytes` spares growing the buffer.
std::shared_ptr<arrow::Buffer> ToIpc(const arrow::RecordBatch& rows, int64_t expected_bytes);

/// The batch shares the buffer's memory.
std::shared_ptr<arrow::RecordBatch> FromIpc(std::shared_ptr<arrow::Buffer> bytes);

}  // namespace lakepact::columnar
