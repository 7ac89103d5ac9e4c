#pragma once

// The masks that a run's source and its target remember.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/table.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/schema.h"
#include "sinks/connector.h"
#include "sources/source.h"

namespace lakepact::app {

using MasksByPath = std::map<std::string, contract::Mask>;
/// A strategy by a field's path, as `--mask` gives them.
using MaskOverrides = std::map<std::string, std::string>;

/// The asset as a job will see it; nullopt if the job will find fault with its types.
std::optional<contract::Asset> Completed(contract::Asset asset);

/// The columns and the notes of completed fields.
table::Definition DefinitionOf(const std::vector<contract::Field>& fields);

/// The masks that a table records, by a field's path, such as `stops[].berth`.
MasksByPath RecordedMasks(const paimon::TableSchema& schema);

/// The masks that the source's values have been through, if it is a Paimon table, the Iceberg view
/// of one, or files that a run wrote. Throws Error with kMaskConflict if its files differ in them,
/// unless `may_differ`.
table::StoredMasks MasksOfSource(FileSystem& fs, const source::Source& source,
                                 bool may_differ = false);

/// Gives `to` the mask of `from`, at every depth.
void CopyMask(const contract::Field& from, contract::Field& to);

/// Gives each field of `to`, at every depth, the mask of the field in its place in `from`.
void CopyMasks(const std::vector<contract::Field>& from, std::vector<contract::Field>& to);

/// Applies `overrides` to the asset, and gives its other fields without a mask those that `target`
/// remembers for them, unless that is null.
void SettleMasks(FileSystem& fs, contract::Asset& asset, const MaskOverrides& overrides,
                 const sink::Destination* target);

/// For a run with nothing to write: adds an error if the target's rows lack the asset's masks.
void RequireStoredMasks(FileSystem& fs, const contract::Asset& asset,
                        const sink::Destination& target, Diagnostics& findings);

}  // namespace lakepact::app
