#pragma once

// lakepact's files as Arrow streams. Their failures reach `Check` as the original Error.

#include <arrow/io/type_fwd.h>
#include <memory>

#include "lakepact/file_system.h"

namespace lakepact::columnar {

/// Positional reads are thread-safe.
std::shared_ptr<arrow::io::RandomAccessFile> ToArrow(std::shared_ptr<const InputFile> file);

/// Closing the stream makes the file durable; dropping it unclosed removes the file.
std::shared_ptr<arrow::io::OutputStream> ToArrow(std::unique_ptr<OutputFile> file);

}  // namespace lakepact::columnar
