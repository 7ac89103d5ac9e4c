#include "lake/paimon/index.h"

#include "lake/paimon/store.h"
#include "support/io/path.h"

namespace lakepact::paimon {

std::vector<IndexEntry> ReadIndex(const Store& store, const Snapshot& snapshot) {
  if (!snapshot.index_manifest) return {};
  const std::string path = store.ManifestPath(*snapshot.index_manifest);
  return DecodeIndexManifest(store.fs().Read(path), path);
}

std::string IndexFilePath(const Store& store, const IndexEntry& entry) {
  return entry.external_path.value_or(io::Join(store.root(), "index/" + entry.file_name));
}

}  // namespace lakepact::paimon
