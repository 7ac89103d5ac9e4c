#pragma once

// Keeps a catalog's entry on a view's newest version.

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/views/iceberg/options.h"
#include "lake/views/iceberg/view_folder.h"

namespace lakepact::publish {

/// Takes options under the names that users write. Nullopt unless `storage` is a catalog service.
std::optional<CatalogOptions> ParseCatalogOptions(const paimon::Options& options,
                                                  std::string_view storage);

/// Throws Error with kInvalidArgument if an option would store a secret. Does not repeat it.
void RejectCredentials(const paimon::Options& options);

/// Checks what can be known without asking the catalog.
void ValidateCatalog(const CatalogOptions& options);

/// Afterwards the entry needs no version older than the newest at the time of the call. Throws
/// Error with kCatalogBehind.
void Register(const paimon::Store& store, const ViewFolder& folder, const CatalogOptions& options);

/// Removes the entry if it follows the view in `folder`, and then returns its name.
std::optional<std::string> Unregister(const paimon::Store& store, const ViewFolder& folder,
                                      const CatalogOptions& options, bool dry_run);

}  // namespace lakepact::publish
