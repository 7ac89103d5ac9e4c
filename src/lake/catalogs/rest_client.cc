#include "lake/catalogs/rest_client.h"

#include <fmt/format.h>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "schemas/iceberg/json.h"
#include "support/base/text.h"

namespace lakepact::catalog {
namespace {

constexpr int kMaxRepeats = 3;
constexpr size_t kMaxQuotedBytes = 500;

/// A timeout is not repeated, so that a catalog which hangs costs one wait.
template <typename Send>
HttpReply Repeat(Send send) {
  for (int attempt = 0;; ++attempt) {
    HttpReply reply = send();
    if (!reply.transient() || reply.timed_out || attempt == kMaxRepeats) return reply;
    kCatalogBackOff.Pause(attempt + 1);
  }
}

/// 419 is the protocol's status for a token that has expired.
bool IsUnauthorized(const HttpReply& reply) { return reply.status == 401 || reply.status == 419; }

std::string Variable(const char* name) {
  const char* const found = std::getenv(name);
  const std::string_view value = Trim(found == nullptr ? "" : found);
  if (HasControlCharacter(value)) {
    throw Error(codes::kInvalidArgument, fmt::format("{} holds a control character", name));
  }
  return std::string(value);
}

/// Null if the body is not JSON.
Json BodyOf(const HttpReply& reply) {
  try {
    return iceberg::ParseJson(reply.body);
  } catch (const Error&) {
    return nullptr;
  }
}

/// Empty if there is no text at `pointer`.
std::string TextAt(const Json& json, const char* pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) && json.at(place).is_string() ? json.at(place).get<std::string>()
                                                            : "";
}

/// A body of another form, such as a proxy's page, is left out: it may repeat the request.
std::string Explanation(const HttpReply& reply) {
  if (reply.status == 0) return reply.body;
  const Json body = BodyOf(reply);
  std::string text = fmt::format("HTTP {}", reply.status);
  for (const char* pointer : {"/error/message", "/error", "/error_description"}) {
    if (const std::string part = TextAt(body, pointer); !part.empty()) text += ": " + part;
  }
  return reply.ok() ? text + ", but not the reply of an Iceberg REST catalog" : text;
}

}  // namespace

RestClient::RestClient(const RestOptions& options)
    : options_(options), http_(options.timeout), uri_(options.uri) {
  if (options.authenticates) ReadCredentials();
  if (!token_form_.empty()) FetchToken();
  ReadConfiguration();
}

void RestClient::ReadCredentials() {
  token_ = Variable(kRestTokenVariable);
  if (!token_.empty()) return secrets_.push_back(token_);
  const std::string credential = Variable(kRestCredentialVariable);
  if (credential.empty()) return;

  std::map<std::string, std::string> form = options_.token_form;
  const size_t colon = credential.find(':');
  if (colon != std::string::npos) form["client_id"] = credential.substr(0, colon);
  const std::string secret = colon == std::string::npos ? credential : credential.substr(colon + 1);
  form["client_secret"] = secret;
  if (!secret.empty()) secrets_ = {secret, PercentEncode(secret)};
  token_form_ = "grant_type=client_credentials";
  for (const auto& [name, value] : form) {
    token_form_ += fmt::format("&{}={}", name, PercentEncode(value));
  }
}

void RestClient::FetchToken() {
  HttpRequest request{"POST", options_.token_uri, options_.headers, token_form_};
  request.headers.emplace_back("Content-Type: application/x-www-form-urlencoded");
  const HttpReply reply = Repeat([&] { return http_.Send(request); });
  token_ = reply.ok() ? TextAt(BodyOf(reply), "/access_token") : "";
  if (token_.empty() || HasControlCharacter(token_)) {
    Fail(fmt::format("get an OAuth2 token from {}", options_.token_uri), reply);
  }
  secrets_.push_back(token_);
}

void RestClient::ReadConfiguration() {
  const std::string query =
      options_.warehouse.empty() ? "" : "?warehouse=" + PercentEncode(options_.warehouse);
  const HttpReply reply = Call("GET", "config" + query);
  const Json body = BodyOf(reply);
  if (!reply.ok() || !body.is_object()) Fail("read the configuration", reply);
  for (const std::string& prefix :
       {TextAt(body, "/overrides/prefix"), options_.prefix, TextAt(body, "/defaults/prefix")}) {
    if (prefix.empty()) continue;
    prefix_ = prefix + "/";
    break;
  }
  is_nessie_ = TextAt(body, "/overrides/nessie.is-nessie-catalog") == "true";
  if (std::string uri = TextAt(body, "/overrides/uri"); !uri.empty()) MoveTo(std::move(uri));
}

/// Follows the address that the catalog's configuration gives. The token is sent there, but the
/// client's secret still goes only where the options say. An unsafe address is ignored, since a
/// catalog behind a TLS proxy may give its internal one.
void RestClient::MoveTo(std::string uri) {
  while (uri.ends_with('/')) uri.pop_back();
  const std::string host = HostOf(uri);
  const bool is_plain = uri.starts_with("http://");
  const std::string shown = Printable(Redact(uri).substr(0, kMaxQuotedBytes));
  if (host.empty()) {
    // It is not repeated, since it may hold a secret.
    passed_over_ = "something that is not an HTTP address, or that has a login or a query";
  } else if (is_plain && uri_.starts_with("https://")) {
    passed_over_ = shown + ", which has no TLS";
  } else if (is_plain && !token_.empty() && host != HostOf(uri_)) {
    passed_over_ = shown + ", which would send the token to another host unencrypted";
  } else {
    uri_ = std::move(uri);
  }
}

HttpReply RestClient::Call(const char* method, const std::string& path, const std::string& body) {
  return Repeat([&] { return CallOnce(method, path, body); });
}

HttpReply RestClient::CallOnce(const char* method, const std::string& path,
                               const std::string& body) {
  const auto send = [&] {
    HttpRequest request{method, fmt::format("{}/v1/{}{}", uri_, prefix_, path), options_.headers,
                        body};
    request.headers.emplace_back("Accept: application/json");
    if (!body.empty()) request.headers.emplace_back("Content-Type: application/json");
    if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
    return http_.Send(request);
  };
  HttpReply reply = send();
  if (!IsUnauthorized(reply) || token_form_.empty()) return reply;
  FetchToken();
  return send();
}

std::string RestClient::Redact(std::string text) const {
  constexpr std::string_view kMask = "***";
  for (const std::string& secret : secrets_) {
    for (size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += kMask.size()) {
      text.replace(at, secret.size(), kMask);
    }
  }
  return text;
}

void RestClient::Fail(std::string_view action, const HttpReply& reply, std::string hint) const {
  if (IsUnauthorized(reply) || reply.status == 403) {
    hint = fmt::format("check the token in {}, or the CLIENT_ID:CLIENT_SECRET in {}",
                       kRestTokenVariable, kRestCredentialVariable);
  } else if (reply.status / 100 == 3) {
    hint = "redirects are not followed: give the final address";
  } else if (!passed_over_.empty()) {
    hint = fmt::format(
        "the catalog replaces its uri with {}, so that was not followed; have it give an https:// "
        "address, or set metadata.iceberg.rest.uri to one that you trust",
        passed_over_);
  }
  throw Error(codes::kIo,
              fmt::format("could not {} for the REST catalog at {}: {}", action, uri(),
                          Printable(Redact(Explanation(reply)).substr(0, kMaxQuotedBytes))),
              std::move(hint));
}

}  // namespace lakepact::catalog
