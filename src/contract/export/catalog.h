#pragma once

// The formats and profiles, for every front end.

#include <span>
#include <string>
#include <string_view>

#include "support/base/json.h"

namespace lakepact::schema_export {

struct Column;
struct Table;
class Reporter;

/// What a format can say. The resolver refuses or reports whatever lies outside it.
struct Abilities {
  int narrowest_integer_bits = 32;
  int max_decimal_precision = 38;
  /// Times of day, and timestamps without a zone.
  bool local_times = true;
  /// Fewer than six fractional digits.
  bool coarse_times = false;
  bool any_map_key = true;
  bool enums = false;
  bool primary_keys = false;
  bool table_description = false;
};

struct Format {
  /// The value of `--output-format`.
  std::string_view name;
  std::string_view title;
  /// Custom properties named `lakepact.<scope>.<option>` address this format.
  std::string_view scope;
  std::span<const std::string_view> asset_options;
  std::span<const std::string_view> field_options;
  Abilities abilities;
  /// The result means nothing once an error has been reported.
  Json (*write)(Table& table, Reporter& reporter);
  /// Only for a column that resolved without an error.
  std::string (*type_name)(const Column& column);
};

/// Narrows a format to what one engine takes. It never changes the document.
struct Profile {
  /// The value of `--profile`, and the scope of its custom properties.
  std::string_view name;
  std::string_view title;
  void (*check)(const Table& table, Reporter& reporter);
};

struct Target {
  const Format* format;
  /// Null for the generic output.
  const Profile* profile;
  /// The usual end of a file's name.
  std::string_view extension;
  std::string_view baseline;

  /// The profile's name if there is one, else the format's.
  std::string_view name() const { return profile == nullptr ? format->name : profile->name; }
};

/// Each format comes right before its profiles.
std::span<const Target> Targets();

/// `profile` may be empty. Throws Error with kInvalidArgument if either is unknown, or if they do
/// not go together.
const Target& FindTarget(std::string_view format, std::string_view profile);

}  // namespace lakepact::schema_export
