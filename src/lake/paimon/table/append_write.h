#pragma once

#include <memory>

#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/table.h"

namespace lakepact::table {

/// A write to an append table without buckets. `binding` must outlive it.
std::unique_ptr<Write> BeginAppendWrite(const Binding& binding, const WriteOptions& options);

}  // namespace lakepact::table
