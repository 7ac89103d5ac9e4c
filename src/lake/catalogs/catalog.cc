#include "lake/catalogs/catalog.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/catalogs/glue.h"
#include "lake/catalogs/hive.h"
#include "lake/catalogs/rest.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::catalog {
namespace {

/// Hadoop writes `file:/a` for `file:///a`, and `s3a` reaches what `s3` does.
std::string Normal(std::string_view location) {
  std::string normal = io::Absolute(location);
  if (normal.starts_with("s3a://")) normal.erase(2, 1);
  return normal;
}

/// Other Iceberg writers name their files `00001-<uuid>.metadata.json`.
bool IsVersionFile(std::string_view location) {
  const std::string_view name = io::BaseName(location);
  return name.starts_with('v') && name.ends_with(".metadata.json");
}

/// Hive's type parser takes only these characters in a nested field's name.
std::string NestedName(std::string_view name) {
  std::string plain = AsciiLower(name);
  std::ranges::replace_if(
      plain, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
  return plain;
}

}  // namespace

std::unique_ptr<Catalog> Open(const Settings& settings) {
  switch (settings.kind) {
    case Kind::kHive:
      return OpenHive(settings);
    case Kind::kGlue:
      return OpenGlue(settings);
    case Kind::kRest:
      return OpenRest(settings);
  }
  std::unreachable();
}

bool IsOwnEntry(std::string_view metadata_location, std::string_view table_location,
                const Version& version) {
  if (!IsVersionFile(metadata_location)) return false;
  // The second case is a view that has moved, by `metadata.iceberg.storage-location`.
  return Normal(io::Parent(metadata_location)) == Normal(io::Parent(version.location)) ||
         (!table_location.empty() && Normal(table_location) == Normal(version.metadata.location));
}

void ThrowForeignEntry(const View& view, std::string_view location) {
  throw Error(codes::kAlreadyExists,
              fmt::format("the catalog's entry {}.{} belongs to another table or writer{}{}",
                          view.database, view.table, location.empty() ? "" : ", at ", location),
              "choose another name with metadata.iceberg.database or metadata.iceberg.table, or "
              "remove that entry");
}

void PointTo(const Version& version, std::map<std::string, std::string>& parameters) {
  parameters["table_type"] = "ICEBERG";
  parameters["EXTERNAL"] = "TRUE";
  parameters["uuid"] = version.metadata.table_uuid;
  std::string previous = std::exchange(parameters["metadata_location"], version.location);
  if (!previous.empty() && previous != version.location) {
    parameters["previous_metadata_location"] = std::move(previous);
  }
}

std::string HiveType(const iceberg::Type& type) {
  using enum iceberg::TypeId;
  switch (type.id) {
    case kBoolean:
    case kInt:
    case kFloat:
    case kDouble:
    case kDate:
      return ToString(type);
    case kLong:
      return "bigint";
    // Hive 2's clients, Spark's among them, cannot parse `timestamp with local time zone`.
    case kTimestamp:
    case kTimestampTz:
    case kTimestampNs:
    case kTimestampTzNs:
      return "timestamp";
    case kBinary:
    case kFixed:
    case kGeometry:
    case kGeography:
      return "binary";
    case kDecimal:
      return fmt::format("decimal({},{})", type.precision, type.scale);
    case kList:
      return fmt::format("array<{}>", HiveType(type.fields[0].type));
    case kMap:
      return fmt::format("map<{},{}>", HiveType(type.fields[0].type),
                         HiveType(type.fields[1].type));
    case kStruct: {
      std::string fields;
      for (const iceberg::Field& field : type.fields) {
        fields += fmt::format("{}{}:{}", fields.empty() ? "" : ",", NestedName(field.name),
                              HiveType(field.type));
      }
      return fmt::format("struct<{}>", fields);
    }
    default:
      return "string";
  }
}

}  // namespace lakepact::catalog
