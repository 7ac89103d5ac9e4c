#pragma once

// What each version of ODCS allows in each mapping of a contract.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/node.h"

namespace lakepact::contract::lint {

enum class Version { k300, k301, k302, k310, k320 };

/// Such as `v3.1.0`.
std::string_view VersionName(Version version);

/// The known version nearest to an `apiVersion`; nullopt if that is not of version 3.
std::optional<Version> NearestVersion(std::string_view api_version);

/// The kinds of mapping.
enum class Part {
  kContract,
  kDescription,
  kServer,
  kAsset,
  kProperty,
  /// An array's `items`, or a map's key or value.
  kElement,
  kOptions,
  kMap,
  kEnumValue,
  kRule,
  kAssetRelationship,
  kPropertyRelationship,
  kDefinition,
  kCustomProperty,
  kSupport,
  kPrice,
  kTeam,
  kMember,
  kRole,
  kServiceLevel,
  kSynonym,
  kContext,
  kStatement,
  kConstraint,
};

enum class Form {
  kText,
  kAny,
  /// Anything but a list or a mapping.
  kScalar,
  kBoolean,
  kInteger,
  /// An integer that is not negative.
  kCount,
  kNumber,
  /// Two different numbers.
  kRange,
  /// Letters, digits, `_` and `-`.
  kId,
  /// Text that should be an ISO 8601 date or timestamp.
  kMoment,
  kSftpUrl,
  /// One or more different texts.
  kNames,
  /// A reference to a property, or a list of them.
  kReferences,
  kMapping,
  kTextOrMapping,
  /// A kTeam mapping, or a list of kMember mappings.
  kTeam,
};

struct Value {
  Form form = Form::kText;
  /// What a mapping holds; empty if that is free.
  std::optional<Part> part;
  /// A list of such values.
  bool list = false;
  /// The only texts allowed, with spaces between; empty for any.
  std::string_view choices;
};

struct Key {
  std::string_view name;
  Value value;
  bool required = false;
  /// The version's JSON Schema demands this, against the standard's text.
  bool slip = false;
};

struct Shape {
  /// Such as "a server".
  std::string_view noun;
  std::vector<Key> keys;
  /// Other keys are errors.
  bool closed = false;

  const Key* Find(std::string_view name) const;
};

/// The words, with spaces between, that choose among a part's keys: a server's or a rule's type,
/// or a property's logical type. kOptions takes the variant of its property.
std::string VariantOf(Part part, const Node& mapping, Version version);

/// Stands for the variant of a mapping whose type is in error: every variant's keys are allowed,
/// and none of them is required.
inline constexpr std::string_view kAnyVariant = "*";

Shape ShapeOf(Part part, std::string_view variant, Version version);

}  // namespace lakepact::contract::lint
