#pragma once

#include <memory>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

/// The AWS Glue Data Catalog. See `Open`.
std::unique_ptr<Catalog> OpenGlue(const Settings& settings);

}  // namespace lakepact::catalog
