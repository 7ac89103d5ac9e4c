#pragma once

// OpenLineage's standard configuration, read as its Python client reads it.

#include <string>
#include <string_view>
#include <vector>

#include "support/base/json.h"

namespace lakepact::notify {

/// `openlineage.yml` over the variables `OPENLINEAGE__*`, over `OPENLINEAGE_URL`. An object, which
/// is empty if `OPENLINEAGE_DISABLED` is true. What is wrong goes to `problems`.
Json ReadLineageConfig(std::vector<std::string>& problems);

/// The body of the `parent` facet, from `OPENLINEAGE_CONTEXT` or `OPENLINEAGE_PARENT_ID`, or null.
Json ReadParentRun(std::vector<std::string>& problems);

/// Without white space at its ends. Empty if it is not set.
std::string Variable(const char* name);

/// Null unless `config` is an object with this key.
const Json& Setting(const Json& config, std::string_view key);

/// A scalar as text, since a variable's digits are read as a number. Empty for anything else.
std::string SettingText(const Json& value);

}  // namespace lakepact::notify
