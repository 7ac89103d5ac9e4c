#pragma once

// The use case `status`.

#include <string>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/json.h"

namespace lakepact::app {

/// How each table of a warehouse is doing, as a JSON report that holds no value from the data. A
/// table that cannot be read is unwell. With `notifies`, the webhook gets one message if any table
/// is unwell or the warehouse cannot be read, and a failure to deliver it goes to `findings`.
/// Throws Error with kNotFound if there is no such folder, and with kInvalidArgument if it is to
/// notify and the environment names no webhook.
Json WarehouseStatus(FileSystem& fs, const std::string& warehouse, bool notifies,
                     Diagnostics& findings);

/// A heading, and a line for each table.
std::string WarehouseStatusText(const Json& report);

}  // namespace lakepact::app
