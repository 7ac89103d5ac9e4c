#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "support/base/back_off.h"
#include "support/http/client.h"

namespace lakepact::catalog {

/// In lower case. Empty unless `url` is an http:// or https:// address with no login, query or
/// fragment.
std::string HostOf(const std::string& url);

/// For one segment of a path, or one value of a query or form.
std::string PercentEncode(std::string_view text);

/// Between requests to a catalog that is busy or has changed under us.
inline constexpr BackOff kCatalogBackOff = {std::chrono::milliseconds(60), std::chrono::seconds(1)};

}  // namespace lakepact::catalog
