#pragma once

#include <memory>

#include "lake/journal/journal.h"
#include "sinks/connector.h"

namespace lakepact::sink {

/// The journal of a target of files, whose records a `FileStore` writes.
std::unique_ptr<table::Journal> OpenFileJournal(FileSystem& fs, const Destination& destination);

}  // namespace lakepact::sink
