#pragma once

// Arrow's PyCapsule interface. Only C structures cross it, so the other side's Arrow can be of any
// version.

#include <arrow/type_fwd.h>
#include <memory>

#include "module.h"

namespace lakepact::python {

/// The batches of `rows.__arrow_c_stream__()`, which are not copied. Needs the GIL; read them
/// without it. Throws Error with kIo if the stream has no schema of a table.
std::shared_ptr<arrow::RecordBatchReader> ImportStream(nb::handle rows);

/// What `__arrow_c_stream__` returns. Needs the GIL.
nb::capsule ToCapsule(std::shared_ptr<arrow::RecordBatchReader> rows);

/// What `__arrow_c_schema__` returns. Needs the GIL.
nb::capsule ToCapsule(const arrow::Schema& schema);

}  // namespace lakepact::python
