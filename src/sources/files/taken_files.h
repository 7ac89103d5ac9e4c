#pragma once

// Compares the files that a listing finds with those that runs have taken.

#include <string>

#include "sources/checkpoint/intake.h"
#include "sources/files/locations.h"

namespace lakepact::source {

/// As the quarantine and an intake spell it.
std::string LocationOf(const FoundFile& file);

/// `file` has the name, the partition and the bytes of `taken`, which lay elsewhere.
bool IsCopyOf(FileSystem& fs, const FoundFile& file, const TakenFile& taken);

}  // namespace lakepact::source
