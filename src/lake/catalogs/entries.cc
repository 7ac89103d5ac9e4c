#include "lake/catalogs/entries.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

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

bool IsOwnEntry(std::string_view metadata_location, std::string_view table_location,
                const Version& version) {
  if (!IsVersionFile(metadata_location)) return false;
  // The second case is a view that has moved, by `metadata.iceberg.storage-location`.
  return Normal(io::Parent(metadata_location)) == Normal(io::Parent(version.location)) ||
         (!table_location.empty() && Normal(table_location) == Normal(version.metadata.location));
}

void ThrowForeignEntry(const TableName& name, std::string_view location) {
  throw Error(codes::kAlreadyExists,
              fmt::format("the catalog's entry {}.{} belongs to another table or writer{}{}",
                          name.database, name.table, location.empty() ? "" : ", at ", location),
              "choose another name with metadata.iceberg.database or metadata.iceberg.table, or "
              "remove that entry");
}

void PointTo(const Version& version, Parameters& parameters) {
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

Entry EntryOf(const TableName& name, Parameters parameters) {
  std::string& location = parameters["metadata_location"];
  if (!EqualsIgnoreAsciiCase(parameters["table_type"], "iceberg") || location.empty()) {
    throw Error(codes::kUnsupported, fmt::format("the catalog's entry {}.{} is no Iceberg table",
                                                 name.database, name.table));
  }
  return {.metadata_location = std::move(location)};
}

bool HasLanded(const TableName& name, Parameters parameters, const std::string& base,
               const std::string& next, bool was_refused) {
  const std::string& now = parameters["metadata_location"];
  const std::string& previous = parameters["previous_metadata_location"];
  if (now == next || previous == next) return true;
  if (now == base ? was_refused : previous == base) return false;
  ThrowCommitUnknown(
      name, now == base ? "the catalog did not answer" : "other writers have moved the entry on");
}

void ThrowCommitUnknown(const TableName& name, std::string_view cause) {
  throw Error(codes::kCommitUnknown,
              fmt::format("a commit to {}.{} may or may not have landed: {}", name.database,
                          name.table, cause),
              "look at the table's history before you repeat it");
}

}  // namespace lakepact::catalog
