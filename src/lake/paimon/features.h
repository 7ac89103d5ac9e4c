#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

/// Throws Error with kUnsupported: "cannot write to a table with `feature`".
[[noreturn]] void RefuseFeature(std::string_view feature);

/// Refuses a table that uses a feature which the writer lacks, or that is on hold (see hold.h).
void CheckFeatures(const TableSchema& schema);

/// The option by which files hold a map column, or `column` if it is named, in a layout other than
/// a list of keys and values, such as `fields.tags.map.storage-layout=shared-shredding`.
std::optional<std::string> FindShredding(const Options& options, std::string_view column = {});

/// If the option `key` turns on such a feature, the value that leaves it off.
std::optional<std::string_view> FeatureOffValue(std::string_view key);

}  // namespace lakepact::paimon
