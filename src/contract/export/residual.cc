#include "contract/export/residual.h"

#include <nlohmann/json.hpp>

#include "contract/export/facets.h"

namespace lakepact::schema_export {
namespace {

constexpr int kVersion = 1;

// Spark's metadata takes no list of mixed types, so every facet is text or a list of text.
Json Residual(const Column& column, const Abilities& abilities) {
  Json json = Json::object();
  if (column.key_position > 0) json["primaryKeyPosition"] = column.key_position;
  if (column.partition_position > 0) json["partitionKeyPosition"] = column.partition_position;
  for (const Facet& facet : FacetsOf(column, abilities)) {
    std::visit([&](const auto& value) { json[facet.key] = value; }, facet.value);
  }
  for (const Column& child : column.children) {
    if (child.role == Column::Role::kNamed) break;
    if (Json part = Residual(child, abilities); !part.empty()) json[child.name] = std::move(part);
  }
  return json;
}

}  // namespace

void AddResidual(Json& owner, const Column& column, std::string_view written_name,
                 const Abilities& abilities) {
  Json json = {{"version", kVersion}};
  if (written_name != column.name) json["name"] = column.name;
  json.update(Residual(column, abilities));
  if (json.size() > 1) owner["lakepact"] = std::move(json);
}

}  // namespace lakepact::schema_export
