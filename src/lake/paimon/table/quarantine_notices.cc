#include "lake/paimon/table/quarantine_notices.h"

#include <fmt/format.h>

#include "lake/paimon/hold.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/run_record.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

std::string NoticesFolder(const paimon::Store& store) {
  return io::Join(store.root(), "lakepact/quarantines");
}

}  // namespace

void AnnounceQuarantine(const Binding& binding, const std::string& place) {
  // A table that is yet to be created cannot be masked, and must leave nothing if its run fails.
  if (binding.is_new) return;
  FileSystem& fs = binding.store.fs();
  const std::string path = io::Join(NoticesFolder(binding.store), NameDigest(place));
  if (!fs.Stat(path)) fs.Put(path, place);
}

std::set<std::string> ReadAnnouncedQuarantines(const paimon::Store& store) {
  const std::string folder = NoticesFolder(store);
  std::set<std::string> places;
  for (const std::string& name : store.fs().ListNames(folder)) {
    if (!name.starts_with('.')) places.insert(store.fs().Read(io::Join(folder, name)));
  }
  return places;
}

void RequireUndisturbed(const Binding& binding) {
  const paimon::Store& store = binding.store;
  const std::optional<paimon::TableSchema> latest = store.LatestSchema();
  if (!latest && binding.is_new) return;
  if (!latest) {
    throw Error(codes::kConflict,
                fmt::format("the table {} was dropped or renamed meanwhile", store.root()),
                "run again");
  }
  paimon::RefuseIfHeld(*latest);
  // The binding's own id counts, since a masking may have taken it from an evolved schema.
  for (int64_t id = binding.schema.id; id < latest->id; ++id) {
    paimon::RefuseIfOvertaken(store.ReadSchema(id), store.root());
  }
  paimon::RefuseIfOvertaken(*latest, store.root());
}

}  // namespace lakepact::table
