#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/catalogs/http.h"
#include "lake/catalogs/rest_options.h"

namespace lakepact::catalog {

/// A signed-in session with an Iceberg REST catalog. Paths are relative to `/v1/{prefix}/`.
/// Not thread-safe.
class RestClient {
 public:
  /// Takes credentials from the environment, and reads the catalog's configuration. `options` must
  /// outlive the client. Throws Error with kIo, or kInvalidArgument for a malformed credential.
  explicit RestClient(const RestOptions& options);

  /// For a request that is safe to repeat, which it does after transient faults.
  HttpReply Call(const char* method, const std::string& path, const std::string& body = {});
  HttpReply CallOnce(const char* method, const std::string& path, const std::string& body = {});

  /// Throws Error with kIo: `reply` came in answer to an attempt to do `action`.
  [[noreturn]] void Fail(std::string_view action, const HttpReply& reply,
                         std::string hint = {}) const;

  /// For messages: the address in use, which the catalog's configuration may have replaced.
  std::string uri() const { return Redact(uri_); }
  /// Whether the catalog's configuration says that it is Nessie.
  bool is_nessie() const { return is_nessie_; }

 private:
  void ReadCredentials();
  void FetchToken();
  void ReadConfiguration();
  void MoveTo(std::string uri);
  std::string Redact(std::string text) const;

  const RestOptions& options_;
  HttpClient http_;
  std::string uri_;
  /// Describes a replacement for `uri_` that was not safe to follow, if the catalog gave one.
  std::string passed_over_;
  /// Empty, or with a slash at the end.
  std::string prefix_;
  bool is_nessie_ = false;
  std::string token_;
  /// Empty unless tokens come from OAuth2.
  std::string token_form_;
  /// Every form in which a server could repeat a credential.
  std::vector<std::string> secrets_;
};

}  // namespace lakepact::catalog
