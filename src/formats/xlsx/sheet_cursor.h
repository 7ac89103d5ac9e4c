#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/adapter.h"
#include "formats/xlsx/package.h"

namespace lakepact::xlsx {

/// These are `Adapter::ReadHeading` and `Adapter::Open`. `options` must outlive the cursor.
source::Heading ReadSheetHeading(Package package, const source::TextOptions& options);
std::unique_ptr<source::Cursor> OpenSheet(Package package, const source::TextOptions& options,
                                          const std::vector<std::string>& wanted);

}  // namespace lakepact::xlsx
