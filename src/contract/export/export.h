#pragma once

#include <optional>
#include <string>
#include <vector>

#include "contract/export/catalog.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::schema_export {

/// The schema document of one of the contract's assets; equal input gives equal bytes. Each loss
/// is a warning in `findings`. Returns nullopt, with an error for each cause, if the target cannot
/// hold the asset.
std::optional<std::string> Export(const contract::Contract& contract, const contract::Asset& asset,
                                  const Target& target, Diagnostics& findings);

/// What one target makes of a field.
struct FieldExport {
  const Target* target;
  /// In the format's own words, without the field's nullability. Empty if it is refused.
  std::string type;
  /// The refusals, or else the losses, of the field and of what is nested in it.
  Diagnostics findings;
};

/// One entry for each of `Targets()`. The field, of any depth, is judged apart from its asset.
std::vector<FieldExport> DescribeField(const contract::Field& field);

}  // namespace lakepact::schema_export
