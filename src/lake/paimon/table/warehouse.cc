#include "lake/paimon/table/warehouse.h"

#include <fmt/format.h>
#include <algorithm>

#include "lake/paimon/paths.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

std::string SuggestTable(FileSystem& fs, const table::Location& location) {
  std::vector<std::string> names;
  for (const table::Location& other : ListTables(fs, location.warehouse)) {
    names.push_back(FullName(other));
    if (other.name == location.name) return fmt::format("did you mean \"{}\"?", names.back());
  }
  if (names.empty()) return "there are no tables there: name another folder with --warehouse";
  const std::string hint =
      SuggestClosest(FullName(location), std::vector<std::string_view>(names.begin(), names.end()));
  return hint.empty() ? "lakepact table list shows the tables" : hint;
}

}  // namespace

std::string FolderOf(const table::Location& location) {
  return io::Join(location.warehouse, location.database + ".db/" + location.name);
}

bool IsTable(FileSystem& fs, std::string_view root) {
  const std::string folder = io::Join(root, "schema");
  const std::optional<FileInfo> info = fs.Stat(folder);
  return info && info->is_directory &&
         std::ranges::any_of(fs.ListNames(folder),
                             [](const std::string& name) { return name.starts_with("schema-"); });
}

paimon::Store StoreAt(FileSystem& fs, const table::Location& location) {
  return {fs,
          paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name)};
}

std::optional<paimon::TableSchema> FindTable(FileSystem& fs, const table::Location& location) {
  return StoreAt(fs, location).LatestSchema();
}

std::vector<table::Location> ListTableFolders(FileSystem& fs, const std::string& warehouse) {
  constexpr std::string_view kSuffix = ".db";
  std::vector<table::Location> tables;
  for (const FileInfo& database : fs.List(WarehouseOr(warehouse))) {
    std::string_view name = io::BaseName(database.path);
    if (!database.is_directory || !name.ends_with(kSuffix)) continue;
    name.remove_suffix(kSuffix.size());
    for (const FileInfo& folder : fs.List(database.path)) {
      if (!folder.is_directory) continue;
      tables.push_back({.warehouse = WarehouseOr(warehouse),
                        .database = std::string(name),
                        .name = std::string(io::BaseName(folder.path))});
    }
  }
  return tables;
}

std::vector<table::Location> ListTables(FileSystem& fs, const std::string& warehouse) {
  std::vector<table::Location> tables = ListTableFolders(fs, warehouse);
  std::erase_if(tables, [&](const table::Location& each) { return !IsTable(fs, FolderOf(each)); });
  return tables;
}

paimon::Store OpenTable(FileSystem& fs, const table::Location& location) {
  paimon::Store store(fs, paimon::TableRoot(location.warehouse, location.database, location.name));
  if (IsTable(fs, store.root())) return store;
  throw Error(codes::kNotFound,
              fmt::format("there is no table {} in {}", FullName(location), location.warehouse),
              SuggestTable(fs, location));
}

paimon::Store OpenTable(FileSystem& fs, const TableRef& ref) { return OpenTable(fs, Locate(ref)); }

}  // namespace lakepact::app
