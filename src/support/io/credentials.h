#pragma once

// Credentials come from the environment alone. These keep them out of everything else.

#include <string>
#include <string_view>

namespace lakepact::io {

/// Throws Error with kInvalidArgument, which repeats nothing of `text`, if an object store's
/// location anywhere in it carries a key, a signature or a token.
void RefuseCredentialsIn(std::string_view text);

/// Whether Paimon or Hadoop would configure an object store's client with this option.
bool IsStoreOption(std::string_view key);

/// Throws Error with kInvalidArgument for such an option, naming the variable to use.
void RefuseStoreOption(std::string_view key);

/// A message from a service or its SDK, without the environment's credentials or a signature.
std::string WithoutCredentials(std::string message);

}  // namespace lakepact::io
