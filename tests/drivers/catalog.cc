// Links: lake/catalogs
//
// For tests/interop/test_catalog_commits.py. Each line of JSON loads an entry, or commits a
// metadata file on top of the entry that was loaded last.

#include "lake/catalogs/catalog.h"

#include <fmt/format.h>
#include <iostream>
#include <nlohmann/json.hpp>

#include "lakepact/file_system.h"
#include "support/base/json.h"

namespace lakepact::catalog {
namespace {

Json Answer(const Json& request, std::optional<Entry>& loaded) {
  const std::map<std::string, Kind> kinds = {
      {"hive", Kind::kHive}, {"glue", Kind::kGlue}, {"rest", Kind::kRest}};
  const auto catalog = Open({.kind = kinds.at(request.at("kind")),
                             .options = request.at("options"),
                             .timeout = std::chrono::minutes(2)});
  const TableName name{.database = request.at("database"), .table = "t"};
  if (request.at("op") == "load") {
    loaded = catalog->Load(name);
    return loaded ? Json(loaded->metadata_location) : Json();
  }
  const std::string file = request.at("file");
  return catalog->Commit(
      name, loaded, {file, iceberg::TableMetadata::FromJson(LocalFileSystem().Read(file), file)});
}

}  // namespace
}  // namespace lakepact::catalog

int main() try {
  std::optional<lakepact::catalog::Entry> loaded;
  for (std::string line; std::getline(std::cin, line);) {
    lakepact::Json reply;
    try {
      reply["result"] = lakepact::catalog::Answer(lakepact::Json::parse(line), loaded);
    } catch (const lakepact::Error& error) {
      reply["error"] = fmt::format("{}: {}", error.code().name, error.what());
    }
    std::cout << reply.dump() << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
