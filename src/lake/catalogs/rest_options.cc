#include "lake/catalogs/rest_options.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "schemas/paimon/options.h"
#include "support/base/text.h"

namespace lakepact::catalog {
namespace {

using paimon::Options;

constexpr std::string_view kPrefix = "metadata.iceberg.rest.";
constexpr std::string_view kHeaderPrefix = "header.";

/// The last four tune Java's client, and change nothing that it sends.
constexpr auto kNames = std::to_array<std::string_view>(
    {"uri", "warehouse", "prefix", "oauth2-server-uri", "scope", "audience", "resource",
     "rest.auth.type", "rest.sigv4-enabled", "clients", "io-impl", "cache-enabled",
     "token-refresh-enabled"});

std::string Key(std::string_view name) { return fmt::format("{}{}", kPrefix, name); }

std::string OptionValue(const Options& options, std::string_view name) {
  return paimon::FindOption(options, Key(name)).value_or("");
}

/// Empty if the option is absent. A bad value is not repeated, since it may hold a secret.
std::string HttpUri(const Options& options, std::string_view name) {
  std::string uri = OptionValue(options, name);
  if (uri.empty()) return uri;
  if (!(uri.starts_with("http://") || uri.starts_with("https://")) || HasControlCharacter(uri) ||
      uri.find_first_of(" ?#") != std::string::npos) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} is not an http:// or https:// address without a query", Key(name)));
  }
  return uri;
}

std::string HeaderLine(const std::string& key, const std::string& value) {
  const std::string name = key.substr(kPrefix.size() + kHeaderPrefix.size());
  if (name.empty() || name.find_first_of(": ") != std::string::npos ||
      HasControlCharacter(name + value)) {
    throw Error(codes::kInvalidArgument, fmt::format("{:?} does not give a valid header", key));
  }
  return fmt::format("{}: {}", name, value);
}

bool Authenticates(const Options& options) {
  const std::string type = AsciiLower(OptionValue(options, "rest.auth.type"));
  const bool signs = paimon::BoolOption(options, Key("rest.sigv4-enabled"), false);
  if (signs || !(type.empty() || type == "oauth2" || type == "none")) {
    const std::string key = Key(signs ? "rest.sigv4-enabled" : "rest.auth.type");
    throw Error(
        codes::kUnsupported, fmt::format("{}={} is not supported", key, options.at(key)),
        "use a bearer token or OAuth2; for AWS Glue, metadata.iceberg.storage=glue-catalog");
  }
  return type != "none";
}

void RefuseSharedFolder(const Options& options) {
  const std::string key = "metadata.iceberg.storage-location";
  if (!EqualsIgnoreAsciiCase(paimon::FindOption(options, key).value_or(""), "table-location")) {
    return;
  }
  throw Error(codes::kUnsupported,
              fmt::format("rest-catalog with {}=table-location is not supported", key),
              "the catalog writes its own files to the table's metadata folder; drop the option");
}

std::map<std::string, std::string> TableProperties(const Options& options) {
  const bool deletes =
      paimon::BoolOption(options, "metadata.iceberg.delete-after-commit.enabled", true);
  const int kept = paimon::IntOption(options, "metadata.iceberg.previous-versions-max", 100);
  // Without `gc.enabled`, an engine that expires or purges the entry would delete the table's
  // files.
  return {{"gc.enabled", "false"},
          {"write.metadata.delete-after-commit.enabled", deletes ? "true" : "false"},
          {"write.metadata.previous-versions-max", std::to_string(std::max(kept, 1))}};
}

}  // namespace

bool HasControlCharacter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

RestOptions ParseRestOptions(const Settings& settings) {
  const Options& options = settings.options;
  RefuseSharedFolder(options);
  RestOptions parsed{.uri = HttpUri(options, "uri"),
                     .warehouse = OptionValue(options, "warehouse"),
                     .prefix = OptionValue(options, "prefix"),
                     .authenticates = Authenticates(options),
                     .token_uri = HttpUri(options, "oauth2-server-uri"),
                     .token_form = {{"scope", "catalog"}},
                     .properties = TableProperties(options),
                     .timeout = settings.timeout};
  for (const auto& [key, value] : options) {
    if (!key.starts_with(kPrefix)) continue;
    const std::string name = key.substr(kPrefix.size());
    if (name.starts_with(kHeaderPrefix)) {
      parsed.headers.push_back(HeaderLine(key, value));
    } else if (name == "scope" || name == "audience" || name == "resource") {
      parsed.token_form[name] = value;
    } else if (!std::ranges::contains(kNames, name)) {
      throw Error(codes::kUnsupported, fmt::format("the option {:?} is not supported", key),
                  SuggestOneOf(name, kNames));
    }
  }
  if (parsed.uri.empty()) {
    throw Error(codes::kInvalidArgument, fmt::format("rest-catalog needs {}", Key("uri")),
                "give the catalog's address, such as http://localhost:8181");
  }
  while (parsed.uri.ends_with('/')) parsed.uri.pop_back();
  if (parsed.token_uri.empty()) parsed.token_uri = parsed.uri + "/v1/oauth/tokens";
  return parsed;
}

}  // namespace lakepact::catalog
