#pragma once

#include <memory>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

/// An Iceberg REST catalog. See `Open`.
std::unique_ptr<Catalog> OpenRest(const Settings& settings);

}  // namespace lakepact::catalog
