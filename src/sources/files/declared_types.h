#pragma once

#include <memory>

#include "sources/files/file_source.h"

namespace lakepact::source {

/// The types that the files declare, for which a footer is enough: a file that has rows may give
/// one row of typed nulls, with its folders' values. Null unless every input is typed. `files` and
/// `options` must outlive the result.
std::unique_ptr<Source> ReadDeclaredTypes(FileSource& files, const TextOptions& options);

}  // namespace lakepact::source
