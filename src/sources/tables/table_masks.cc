#include "sources/tables/table_masks.h"

#include <string_view>
#include <utility>

#include "lake/paimon/store.h"
#include "lake/paimon/table/stored_masks.h"

namespace lakepact::source {

using table::StoredMasks;

std::optional<StoredMasks> MasksAt(FileSystem& fs, const std::string& root) {
  constexpr std::string_view kQuarantineSuffix = "_quarantine";
  const std::optional<paimon::TableSchema> schema = paimon::Store(fs, root).LatestSchema();
  if (!schema) return std::nullopt;
  StoredMasks masks = table::HeldMasks(*schema);
  if (!root.ends_with(kQuarantineSuffix) || !masks.empty()) return masks;
  const auto own =
      paimon::Store(fs, root.substr(0, root.size() - kQuarantineSuffix.size())).LatestSchema();
  if (own) masks = table::MasksOf(*own);
  for (auto& [path, mask] : masks) mask.binds = false;
  return masks;
}

StoredMasks MasksBehindFile(FileSystem& fs, const std::string& file) {
  const size_t bucket = file.rfind("/bucket-");
  if (bucket == std::string::npos) return {};
  const size_t top = file.contains("://") ? file.find("://") + 3 : 0;
  for (std::string path = file.substr(0, bucket); path.find('/', top) != std::string::npos;
       path.resize(path.rfind('/'))) {
    if (std::optional<StoredMasks> masks = MasksAt(fs, path)) return *std::move(masks);
  }
  return {};
}

}  // namespace lakepact::source
