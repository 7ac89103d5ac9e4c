#include "front/tables/copied_masks.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include <ranges>
#include "check/masking/cipher.h"
#include "front/tables/mask_salt.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/table_journal.h"
#include "sinks/all/connectors.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/tables/moved_tables.h"
#include "support/io/path.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using Values = std::set<std::string, std::less<>>;

constexpr size_t kMostCopiedValues = 100'000;
constexpr std::string_view kDatabaseSuffix = ".db";

// The roots of the Paimon tables upstream, nearest first.
std::vector<std::string> SourcesOf(const paimon::Store& store) {
  std::vector<std::string> roots = {store.root()};
  for (size_t i = 0; i < roots.size(); ++i) {
    const source::Checkpoint past =
        source::ReadCheckpoint(*table::OpenTableJournal({store.fs(), roots[i]}));
    std::vector<std::string> read(std::from_range,
                                  std::views::values(source::FindMovedTables(store.fs(), past)));
    for (const source::PastRun& run : past.runs) read.push_back(run.intake.table.location);
    for (const std::string& root : read) {
      if (io::Parent(root).ends_with(kDatabaseSuffix) && !std::ranges::contains(roots, root) &&
          paimon::Store(store.fs(), root).LatestSchema()) {
        roots.push_back(root);
      }
    }
  }
  roots.erase(roots.begin());
  return roots;
}

void VisitValues(FileSystem& fs, const std::string& root, const std::string& path,
                 const std::function<bool(std::string_view)>& visit) {
  std::string_view database = io::BaseName(io::Parent(root));
  database.remove_suffix(kDatabaseSuffix.size());
  const table::Location location{.warehouse = std::string(io::Parent(io::Parent(root))),
                                 .database = std::string(database),
                                 .name = std::string(io::BaseName(root))};
  sink::Inspect(fs, sink::TableAt(location))->VisitText({path}, visit);
}

bool IsResultOf(const std::string& strategy, std::string_view value) {
  return strategy == "hash" ? IsHash(value) : pipeline::Cipher::IsToken(value);
}

Values MaskedLooking(const paimon::Store& store, const std::string& path) {
  Values values;
  VisitValues(store.fs(), store.root(), path, [&](std::string_view value) {
    if (IsHash(value) || pipeline::Cipher::IsToken(value)) values.emplace(value);
    return values.size() < kMostCopiedValues;
  });
  return values;
}

bool HasAnyOf(FileSystem& fs, const std::string& root, const std::string& path,
              const Values& values) {
  bool has_one = false;
  VisitValues(fs, root, path, [&](std::string_view value) {
    has_one = values.contains(value);
    return !has_one;
  });
  return has_one;
}

}  // namespace

// A real value may look like a hash, so the source must have the same field or the same values.
std::optional<table::StoredMask> FindCopiedMask(const paimon::Store& store,
                                                const std::string& path) {
  std::optional<Values> own;
  for (const std::string& root : SourcesOf(store)) {
    const paimon::TableSchema schema = paimon::Store(store.fs(), root).LatestSchema().value();
    for (const auto& [other, mask] : table::HeldMasks(schema)) {
      if (!table::SecretOf(mask.strategy)) continue;
      if (!own) own = MaskedLooking(store, path);
      if (std::ranges::none_of(*own, std::bind_front(IsResultOf, mask.strategy))) continue;
      if (other == path || HasAnyOf(store.fs(), root, other, *own)) return mask;
    }
  }
  return std::nullopt;
}

}  // namespace lakepact::app
