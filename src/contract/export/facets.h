#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "contract/export/catalog.h"
#include "contract/export/table.h"
#include "lakepact/diagnostic.h"

namespace lakepact::schema_export {

/// Something that the contract says of a column and the format's own types cannot. Each is
/// reported as a loss, and Avro and Spark documents keep it as metadata.
struct Facet {
  Code code;
  std::string_view key;
  /// Numbers stay as the contract spells them.
  std::variant<std::string, std::vector<std::string>> value;
};

/// Facets of one code are next to each other.
std::vector<Facet> FacetsOf(const Column& column, const Abilities& abilities);

/// The names of the rules that the contract itself states.
std::vector<std::string> RuleNames(const std::vector<contract::Rule>& rules);

}  // namespace lakepact::schema_export
