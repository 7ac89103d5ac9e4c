#pragma once

#include <optional>
#include <string>

#include "lake/paimon/store.h"
#include "lake/views/iceberg/options.h"
#include "lake/views/view.h"

namespace lakepact::publish {

/// Throws Error with kAlreadyExists if another Iceberg table is at the view's location, and with
/// kUnsupported if a view of a higher format version is.
void ValidateViewFolder(const paimon::Store& store, const ViewOptions& options);

/// These are `View::Publish` and `View::Rebuild`.
std::optional<std::string> PublishIceberg(const paimon::Store& store,
                                          const Publication& publication);
void RebuildIceberg(const paimon::Store& store);

}  // namespace lakepact::publish
