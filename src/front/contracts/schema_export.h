#pragma once

#include <optional>
#include <string>
#include <vector>

#include "contract/export/catalog.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/document.h"

namespace lakepact::app {

/// The assets among which an export chooses: those that have fields.
std::vector<const contract::Asset*> ExportableAssets(const contract::Contract& contract);

/// The schema document of the asset called `asset`, which may be empty if only one is exportable.
/// Returns nullopt, with errors in `findings`, if the contract is wrong or the target cannot hold
/// it. Throws Error with kInvalidArgument if the asset is unknown or has to be chosen.
/// Files that the contract includes are read from `fs`.
std::optional<std::string> ExportSchema(const Document& contract, std::string_view asset,
                                        const schema_export::Target& target, Diagnostics& findings,
                                        FileSystem& fs = LocalFileSystem());

/// The catalog of formats and profiles, as a table and as `{"formats": [...]}`.
std::string SchemaFormatsText();
std::string SchemaFormatsJson();

}  // namespace lakepact::app
