#include "lake/paimon/upkeep/deleted_partitions.h"

#include <fmt/format.h>
#include <algorithm>
#include <vector>

#include "formats/input/fingerprint.h"
#include "lake/paimon/table/run_record.h"
#include "schemas/paimon/json_file.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

constexpr size_t kDigestDigits = 4;

std::string DeletionPath(const paimon::Store& store, int64_t snapshot_id) {
  return io::Join(store.root(), fmt::format("lakepact/deletions/{}.json", snapshot_id));
}

// A delete removes files of an append table, and adds nothing but tombstones to a key table.
bool IsDelete(const std::vector<paimon::ManifestEntry>& entries, bool has_key) {
  if (!has_key) {
    return std::ranges::contains(entries, paimon::FileKind::kDelete, &paimon::ManifestEntry::kind);
  }
  return !entries.empty() && std::ranges::all_of(entries, [](const paimon::ManifestEntry& entry) {
    return entry.file.delete_row_count == entry.file.row_count;
  });
}

}  // namespace

void NoteDeletedPartitions(const paimon::Store& store, const paimon::TableSchema& schema,
                           const paimon::Snapshot& snapshot) {
  if (schema.partition_keys.empty() || snapshot.commit_kind == paimon::CommitKind::kCompact ||
      snapshot.properties.contains(table::kRunIdProperty) ||
      snapshot.properties.contains(table::kRollbackProperty)) {
    return;
  }
  const std::vector<paimon::ManifestEntry> entries = store.DeltaEntries(snapshot);
  if (!IsDelete(entries, !schema.primary_keys.empty())) return;
  std::set<std::string> starts;
  for (const paimon::ManifestEntry& entry : entries) {
    starts.insert(source::DigestText(entry.partition).substr(0, kDigestDigits));
  }
  store.fs().Put(DeletionPath(store, snapshot.id), JsonText(starts));
}

std::optional<std::set<std::string>> FindDeletedPartitions(const paimon::Store& store,
                                                           int64_t snapshot_id) {
  const std::string path = DeletionPath(store, snapshot_id);
  const std::optional<std::string> text = store.fs().ReadIfExists(path);
  if (!text) return std::nullopt;
  return paimon::ReadJsonFile(*text, path,
                              [](const Json& json) { return json.get<std::set<std::string>>(); });
}

}  // namespace lakepact::upkeep
