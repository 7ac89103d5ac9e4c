#pragma once

#include <string>
#include <string_view>

namespace lakepact::lsp {

/// The path that a `file:` URI of this machine names. Any other URI gives only its last segment,
/// so that it has no folder.
std::string PathOf(std::string_view uri);

/// The `file:` URI of an absolute path.
std::string UriOf(std::string_view path);

}  // namespace lakepact::lsp
