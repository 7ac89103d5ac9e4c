#include "support/io/credentials.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cstdlib>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::io {
namespace {

struct Cloud {
  // Words between spaces.
  std::string_view schemes;
  std::string_view option_prefixes;
  std::string_view keys;
  std::string_view endpoint;
};

constexpr auto kClouds = std::to_array<Cloud>({
    {"s3 s3a s3n", "s3. s3a. s3n. oss.", "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
     "AWS_ENDPOINT_URL"},
    {"abfss abfs az wasbs wasb", "azure. abfs. adls.",
     "AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_SERVICE_ENDPOINT"},
    {"gs gcs", "gs. gcs. google.cloud.", "GOOGLE_APPLICATION_CREDENTIALS",
     "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"},
});

bool HasSignature(std::string_view url) {
  const size_t query = url.find('?');
  if (query == std::string_view::npos) return false;
  return std::ranges::any_of(Split(url.substr(query + 1), '&'), [](std::string_view pair) {
    const std::string_view name = pair.substr(0, pair.find('='));
    return name != pair &&
           (name == "sig" || name.ends_with("signature") || name.ends_with("credential") ||
            name.ends_with("token") || name.ends_with("key") || name.contains("secret"));
  });
}

// `url` follows the scheme. A secret key may hold a slash, so the `@` may lie beyond the first.
bool HasPassword(std::string_view url) {
  return url.substr(0, url.find_first_of("/@")).contains(':') && url.contains('@');
}

const Cloud* CloudOfOption(std::string_view key) {
  const std::string lower = AsciiLower(key);
  std::string_view name = lower;
  for (const std::string_view wrapper : {"metadata.iceberg.", "hadoop.", "fs."}) {
    if (name.starts_with(wrapper)) name.remove_prefix(wrapper.size());
  }
  for (const Cloud& cloud : kClouds) {
    for (const std::string_view prefix : Split(cloud.option_prefixes, ' ')) {
      if (name.starts_with(prefix)) return &cloud;
    }
  }
  return nullptr;
}

// The variables that take the place of an option, whose key is in lower case.
std::string_view VariablesFor(std::string_view key, const Cloud& cloud) {
  if (key.contains("endpoint") || key.contains("path.style")) return cloud.endpoint;
  if (key.contains("region")) return "AWS_REGION";
  if (!key.contains("s3")) return cloud.keys;
  if (key.contains("requester")) return "AWS_REQUEST_PAYER";
  if (key.contains(".acl")) return "LAKEPACT_S3_ACL";
  if (key.contains(".sse") || key.contains("encryption")) {
    return "AWS_SERVER_SIDE_ENCRYPTION and AWS_SSE_KMS_KEY_ID";
  }
  return cloud.keys;
}

void Hide(std::string& message, std::string_view secret) {
  constexpr std::string_view kHidden = "***";
  // A shorter secret is not replaced. It could match ordinary words, which would garble the message
  // and give the secret away.
  if (secret.size() < 8) return;
  for (size_t at = 0; (at = message.find(secret, at)) != std::string::npos; at += kHidden.size()) {
    message.replace(at, secret.size(), kHidden);
  }
}

}  // namespace

void RefuseCredentialsIn(std::string_view text) {
  if (!text.contains("://")) return;
  const std::string lower = AsciiLower(text);
  for (const Cloud& cloud : kClouds) {
    for (const std::string_view scheme : Split(cloud.schemes, ' ')) {
      const std::string start = fmt::format("{}://", scheme);
      for (size_t at = 0; (at = lower.find(start, at)) != std::string::npos;) {
        at += start.size();
        std::string_view url = std::string_view(lower).substr(at);
        url = url.substr(0, url.find_first_of("'\""));
        if (!HasPassword(url) && !HasSignature(url)) continue;
        throw Error(codes::kInvalidArgument,
                    fmt::format("a location that starts with {} holds a credential", start),
                    fmt::format("take it out, and set {}", cloud.keys));
      }
    }
  }
}

bool IsStoreOption(std::string_view key) { return CloudOfOption(key) != nullptr; }

void RefuseStoreOption(std::string_view key) {
  const Cloud* const cloud = CloudOfOption(key);
  if (cloud == nullptr) return;
  throw Error(codes::kInvalidArgument,
              fmt::format("{} cannot be a table option, which every reader of the table sees", key),
              fmt::format("an object store is set up in the environment: set {}",
                          VariablesFor(AsciiLower(key), *cloud)));
}

std::string WithoutCredentials(std::string message) {
  for (const char* const name :
       {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET",
        "AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_KEY", "AZURE_STORAGE_SAS_TOKEN"}) {
    if (const char* const value = std::getenv(name)) Hide(message, value);
  }
  if (const char* const value = std::getenv("AZURE_STORAGE_CONNECTION_STRING")) {
    for (const std::string_view pair : Split(value, ';')) {
      if (pair.starts_with("AccountKey=")) Hide(message, pair.substr(pair.find('=') + 1));
    }
  }
  for (const std::string_view label : {"sig=", "Signature=", "Credential="}) {
    for (size_t at = 0; (at = message.find(label, at)) != std::string::npos;) {
      at += label.size();
      message.replace(at, message.find_first_of("&, \n\"'", at) - at, "***");
    }
  }
  return message;
}

}  // namespace lakepact::io
