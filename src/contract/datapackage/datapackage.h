#pragma once

// The reader of Data Package v1 and v2. Each part is in the datapackage_*.cc file named above it.

#include <string>
#include <string_view>
#include <vector>

#include "contract/labels.h"
#include "contract/model.h"
#include "contract/reader.h"
#include "lakepact/file_system.h"
#include "support/base/node.h"

namespace lakepact::contract::datapackage {

// datapackage_package.cc
/// Schemas and dialects that the package names by path are read from `fs`, beside `file`.
Contract ReadPackage(const Node& root, std::string_view file, FileSystem& fs,
                     Diagnostics& findings);
/// The keys of `mapping` that are not among `read`. A near miss of those is a warning, or an
/// error if it stands for a constraint.
std::vector<CustomProperty> OtherKeys(const Node& mapping, Names read, Reader& reader);
/// Reports each of `keys` in `mapping`, since they belong in `place`. A constraint is an error, and
/// so is a near miss of one.
void ReportMisplaced(const Node& mapping, Names keys, std::string_view place, Reader& reader);
/// A `title`, as ODCS names it.
Carried CarryTitle(const Node& mapping);

// datapackage_schema.cc
/// Sets the asset's fields, keys and relationships from a Table Schema.
void ReadSchema(const Node& schema, const Glossary& glossary, Asset& asset, Reader& reader);
/// Many of the standard's own examples give a resource `primaryKeys` and `foreignKeys`, or a schema
/// `primaryKeys`. These become rules. Returns `mapping` without them.
Node ReadStrayKeys(const Node& mapping, bool is_schema, Asset& asset, Reader& reader);

// datapackage_fields.cc
Field ReadField(const Node& node, const Glossary& glossary, Reader& reader);

// datapackage_constraints.cc
/// Sets the constraints of a field that has its type and its spelling.
void ReadConstraints(const Node& node, Field& field, Reader& reader);

}  // namespace lakepact::contract::datapackage
