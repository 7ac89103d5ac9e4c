#pragma once

#include <memory>

#include "lakepact/file_system.h"
#include "sources/files/source.h"

namespace lakepact::source {

/// The types that Parquet files declare, from their footers alone: each file that has rows gives
/// one row of typed nulls, with its folders' values. Null unless every input is a Parquet file.
/// `fs` and `files` must outlive the result.
std::unique_ptr<Source> DeclaredTypes(FileSystem& fs, Source& files);

}  // namespace lakepact::source
