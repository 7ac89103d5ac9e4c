#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::source {

struct FoundFile {
  std::string path;
  /// A location names this very file, rather than a folder or glob that holds it.
  bool named = false;
  int64_t size = 0;
  int64_t modified_ms = 0;
  /// If it is not empty, it spares `LocationOf` the work.
  std::string location;
};

/// What to do about a folder or a glob that yields no file. `kAwait` also allows a prefix in an
/// object store, which exists only while it has objects.
enum class IfNone { kThrow, kAllow, kAwait };

/// The files that `locations` stand for, each once, in the order given and then by
/// `IsNamedBefore`. Throws Error with kNotFound if a location yields none. Standard input keeps its
/// name.
std::vector<FoundFile> FindFiles(FileSystem& fs, const std::vector<std::string>& locations,
                                 IfNone if_none = IfNone::kThrow);

}  // namespace lakepact::source
