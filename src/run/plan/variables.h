#pragma once

// Which of a contract's variables a run needs.

#include <optional>
#include <string_view>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/plan/request.h"
#include "support/base/document.h"

namespace lakepact::app {

/// Reads the contract with the request's variables. One that has no value is an error unless it
/// stands in prose, in an asset that the request does not name, or in a path or a table's name.
std::optional<contract::Contract> LoadContract(FileSystem& fs, const Document& document,
                                               const CheckRequest& request, Diagnostics& findings);

/// For a path or a table's name that is about to be used: false, with an error, if a variable is
/// left in it.
bool RequireResolved(std::string_view text, const Origin& origin, Diagnostics& findings);

}  // namespace lakepact::app
