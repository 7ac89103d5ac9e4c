#pragma once

#include "calling_thread.h"
#include "capsules.h"
#include "sources/stream/arrow_stream.h"

namespace lakepact::python {

/// The rows that the caller hands to one call, if any. They are read on the caller's thread.
class InputRows {
 public:
  /// `rows` is None, or has `__arrow_c_stream__`. Needs the GIL.
  InputRows(nb::handle rows, bool is_in_memory) : stream_{.is_in_memory = is_in_memory} {
    if (!rows.is_none()) stream_.batches = ReadOn(caller_, ImportStream(rows));
  }

  /// Both are null without rows.
  const source::ArrowStream* stream() const { return stream_.batches ? &stream_ : nullptr; }
  CallingThread* caller() { return stream_.batches ? &caller_ : nullptr; }

 private:
  CallingThread caller_;
  source::ArrowStream stream_;
};

}  // namespace lakepact::python
