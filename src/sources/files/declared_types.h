#pragma once

#include <memory>

#include "sources/files/file_source.h"

namespace lakepact::source {

/// The types that Parquet files declare, from their footers alone: each file that has rows gives
/// one row of typed nulls, with its folders' values. Null unless every input is a Parquet file.
/// `files` must outlive the result.
std::unique_ptr<Source> ReadDeclaredTypes(FileSource& files);

}  // namespace lakepact::source
