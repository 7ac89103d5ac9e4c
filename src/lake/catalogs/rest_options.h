#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

inline constexpr const char* kRestTokenVariable = "LAKEPACT_REST_TOKEN";
inline constexpr const char* kRestCredentialVariable = "LAKEPACT_REST_CREDENTIAL";

/// What `metadata.iceberg.rest.*` says. It holds no secret.
struct RestOptions {
  /// Without `/v1` or a slash at the end.
  std::string uri;
  std::string warehouse;
  std::string prefix;
  /// False under `rest.auth.type=none`.
  bool authenticates = true;
  std::string token_uri;
  /// The token request's fields, other than the grant and the credentials.
  std::map<std::string, std::string> token_form;
  /// Whole lines.
  std::vector<std::string> headers;
  /// For the catalog's table.
  std::map<std::string, std::string> properties;
  std::chrono::milliseconds timeout{};
};

/// Throws Error with kInvalidArgument or kUnsupported, naming the option.
RestOptions ParseRestOptions(const Settings& settings);

/// Whether `text` has a character that no header or URL may hold.
bool HasControlCharacter(std::string_view text);

}  // namespace lakepact::catalog
