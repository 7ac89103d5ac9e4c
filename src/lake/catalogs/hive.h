#pragma once

#include <memory>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

/// A Hive Metastore. Reads its XML settings, and throws as `Open` does.
std::unique_ptr<Catalog> OpenHive(const Settings& settings);

}  // namespace lakepact::catalog
