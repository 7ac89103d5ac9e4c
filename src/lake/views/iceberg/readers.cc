#include "lake/views/iceberg/readers.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace lakepact::publish {
namespace {

// No file system has this scheme. It has no authority, which S3's clients would take for a bucket.
constexpr const char* kNowhere = "read-only:/this-table-is-a-view-of-a-paimon-table";
constexpr std::pair<const char*, const char*> kViewGuards[] = {
    {"gc.enabled", "false"}, {"write.data.path", kNowhere}, {"write.metadata.path", kNowhere}};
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

void GuardFiles(iceberg::TableMetadata& view) {
  for (const auto& [key, value] : kViewGuards) view.properties[key] = value;
}

bool AreFilesGuarded(const iceberg::TableMetadata& view) {
  return std::ranges::all_of(kViewGuards, [&](const auto& guard) {
    return paimon::FindOption(view.properties, guard.first) == guard.second;
  });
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
