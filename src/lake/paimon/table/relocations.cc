#include "lake/paimon/table/relocations.h"

#include <optional>

#include "schemas/paimon/json_file.h"
#include "support/base/json.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kRelocationsVersion = 1;

std::string RelocationsPath(const paimon::Store& store) {
  return io::Join(store.root(), "lakepact/relocated.json");
}

Relocations RelocationsFromJson(const Json& json) {
  paimon::CheckVersion(json, kRelocationsVersion);
  Relocations all;
  for (const Json& stored : json.at("originals")) {
    Relocation& relocation = all[stored.at("name").get<std::string>()];
    stored.at("snapshotId").get_to(relocation.snapshot_id);
    stored.at("files").get_to(relocation.files);
    stored.at("renumbered").get_to(relocation.is_renumbered);
    for (const Json& cells : stored.at("rows")) {
      Relocation::Row& row = relocation.rows[cells.at(0).get<int64_t>()];
      cells.at(1).get_to(row.file);
      cells.at(2).get_to(row.position);
      cells.at(3).get_to(row.sequence);
      cells.at(4).get_to(row.lacking);
      if (row.file >= std::ssize(relocation.files)) {
        throw Error(codes::kCorrupt, "a row lies in a file that is not listed");
      }
    }
  }
  return all;
}

}  // namespace

Relocations ReadRelocations(const paimon::Store& store) {
  const std::string path = RelocationsPath(store);
  const std::optional<std::string> text = store.fs().ReadIfExists(path);
  return text ? paimon::ReadJsonFile(*text, path, RelocationsFromJson) : Relocations();
}

void AddRelocations(const paimon::Store& store, Relocations more) {
  if (more.empty()) return;
  more.merge(ReadRelocations(store));
  Json json;
  json["version"] = kRelocationsVersion;
  for (const auto& [name, relocation] : more) {
    Json& stored = json["originals"].emplace_back();
    stored["name"] = name;
    stored["snapshotId"] = relocation.snapshot_id;
    stored["files"] = relocation.files;
    stored["renumbered"] = relocation.is_renumbered;
    Json& rows = stored["rows"] = Json::array();
    for (const auto& [position, row] : relocation.rows) {
      rows.push_back(Json::array({position, row.file, row.position, row.sequence, row.lacking}));
    }
  }
  store.fs().Put(RelocationsPath(store), JsonText(json));
}

}  // namespace lakepact::table
