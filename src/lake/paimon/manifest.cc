#include "lake/paimon/manifest.h"

#include <fmt/format.h>
#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace lakepact::paimon {

std::string FileIdentity(const ManifestEntry& entry) {
  std::string identity = fmt::format("{},{}", entry.bucket, entry.file.level);
  const auto add = [&](std::string_view part) {
    identity.append(fmt::format(",{}:", part.size())).append(part);
  };
  add(entry.partition);
  add(entry.file.file_name);
  add(entry.file.embedded_index.value_or(""));
  add(entry.file.external_path.value_or(""));
  for (const std::string& name : entry.file.extra_files) add(name);
  return identity;
}

std::vector<ManifestEntry> CancelPairs(std::vector<ManifestEntry> entries) {
  if (!std::ranges::contains(entries, FileKind::kDelete, &ManifestEntry::kind)) return entries;
  // Java's readers pair the two in either order.
  std::unordered_map<std::string, size_t> unpaired;
  std::vector<bool> cancelled(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto [other, fresh] = unpaired.try_emplace(FileIdentity(entries[i]), i);
    if (fresh || entries[other->second].kind == entries[i].kind) continue;
    cancelled[i] = cancelled[other->second] = true;
    unpaired.erase(other);
  }
  std::vector<ManifestEntry> kept;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!cancelled[i]) kept.push_back(std::move(entries[i]));
  }
  return kept;
}

}  // namespace lakepact::paimon
