#pragma once

// The use case `decrypt`.

#include <functional>
#include <string>
#include <string_view>

namespace lakepact::app {

/// Gives a thread-safe function that undoes the mask `encrypt`. It reads the key from the
/// environment when first called, and throws Error with kMaskKey or kCannotDecrypt.
std::function<std::string(std::string_view)> NewDecrypter();

}  // namespace lakepact::app
