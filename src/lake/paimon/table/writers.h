#pragma once

// The writers of a Paimon table's data files.

#include <memory>

#include "lake/paimon/table/binding.h"
#include "lake/write/writer.h"

namespace lakepact::table {

/// A writer that takes all the rows of a write.
std::unique_ptr<Writer> NewPaimonWriter(std::shared_ptr<const Binding> binding,
                                        const WriteOptions& options);

/// One of the writers of an order. `fs` must outlive it.
std::unique_ptr<Writer> OpenPaimonWriter(FileSystem& fs, const WriteOrder& order, int lane);

}  // namespace lakepact::table
