#include "lake/views/iceberg/readers.h"

#include <fmt/format.h>
#include <cstdlib>
#include <optional>

namespace lakepact::publish {
namespace {

constexpr const char* kGcKey = "gc.enabled";
constexpr const char* kUnapplied =
    "Databricks does not apply the position deletes that hide superseded rows in an Iceberg view "
    "of format version 2";
constexpr const char* kUseVectors =
    "give --option metadata.iceberg.format-version=3, to `lakepact table publish` if the table "
    "exists";

bool HasPositionDeletes(const ViewOptions& view) { return view.exact && view.format_version == 2; }

bool IsInUnityCatalog(const ViewOptions& view) {
  if (!view.catalog || view.catalog->storage != "rest-catalog") return false;
  const std::optional<std::string> uri =
      paimon::FindOption(view.catalog->all, "metadata.iceberg.rest.uri");
  return uri && uri->contains("/unity-catalog/iceberg-rest");
}

}  // namespace

void GuardFiles(iceberg::TableMetadata& view) { view.properties[kGcKey] = "false"; }

bool AreFilesGuarded(const iceberg::TableMetadata& view) {
  return paimon::FindOption(view.properties, kGcKey) == "false";
}

void RefuseUnappliedDeletes(const ViewOptions& view) {
  if (!HasPositionDeletes(view)) return;
  if (IsInUnityCatalog(view)) {
    throw Error(codes::kUnsupported,
                fmt::format("the catalog is Databricks' Unity Catalog, and {}", kUnapplied),
                kUseVectors);
  }
  if (std::getenv("DATABRICKS_RUNTIME_VERSION") != nullptr) {
    throw Error(codes::kUnsupported, fmt::format("this runs on Databricks, and {}", kUnapplied),
                kUseVectors);
  }
}

}  // namespace lakepact::publish
