#pragma once

// The salt of the mask `hash` and the key of the mask `encrypt`, and the check values by which a
// table recognises them.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// The salt or the key is missing, too weak, or not the one that a table was written with.
inline constexpr Code kMaskKey{"mask-key"};
}  // namespace lakepact::codes

namespace lakepact::table {

enum class Secret { kSalt, kKey };

/// The secret that a masking strategy needs, if any.
std::optional<Secret> SecretOf(std::string_view strategy);

/// `salt` or `key`.
std::string_view NameOf(Secret secret);

/// The table option that holds the check value.
std::string CheckOption(Secret secret);

/// From the environment, where an empty value counts as none. The salt is the empty text if there
/// is none and LAKEPACT_PII_UNSALTED is true.
std::optional<std::string> FindSecret(Secret secret);

/// The same, but throws Error with kMaskKey if there is none.
std::string RequireSecret(Secret secret);

/// A value that tells `text` from other secrets, and from which it cannot be computed. It is slow
/// to make and to test unless `text` looks random. It is the same for the same `place`, such as a
/// table's folder, so that racing writers agree.
std::string MakeCheck(std::string_view text, std::string_view place);

/// Whether `check` was made from `text`. Thread-safe. Throws Error with kCorrupt.
bool MatchesCheck(const std::string& check, const std::string& text);

/// Throws Error with kMaskKey, naming `table`, unless the environment has the secret that `check`
/// was made from. Any secret matches an empty `check`.
void RequireMatchingSecret(Secret secret, const std::string& check, std::string_view table);

/// The check value in a table's `options`; empty if it has not learnt one yet.
std::string StoredCheck(const std::map<std::string, std::string>& options, Secret secret);

}  // namespace lakepact::table
