#pragma once

#include <memory>

#include "lake/paimon/table/binding.h"
#include "lake/write/writer.h"

namespace lakepact::table {

/// Sends each row of a key table to the lane that writes its bucket. `fs` must outlive it.
std::unique_ptr<Router> OpenPaimonRouter(FileSystem& fs, const WriteOrder& order,
                                         Router::Post post);

/// Whether a row's lane depends on the snapshot that the write starts from.
bool RoutesByBase(const Binding& binding, const WriteOptions& options);

}  // namespace lakepact::table
