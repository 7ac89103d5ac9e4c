#include "lake/catalogs/hive_settings.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <pugixml.hpp>

#include "schemas/paimon/options.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::catalog {
namespace {

using paimon::FindOption;
using paimon::Options;

constexpr int kDefaultPort = 9083;
constexpr int kMaxIncludeDepth = 8;
constexpr int kMaxSubstitutions = 20;

/// A setting that lakepact can follow at one value only.
struct Limit {
  std::string_view key;
  std::string_view value;
  std::string_view feature;
};

constexpr auto kLimits = std::to_array<Limit>({
    {"metastore.sasl.enabled", "false", "Kerberos (SASL)"},
    {"metastore.client.auth.mode", "nosasl", "a login (SASL)"},
    {"metastore.use.SSL", "false", "TLS"},
    {"metastore.client.transport.mode", "binary", "HTTP"},
    {"metastore.client.thrift.transport.mode", "binary", "HTTP"},
    {"metastore.thrift.framed.transport.enabled", "false", "Thrift's framed transport"},
    {"metastore.thrift.compact.protocol.enabled", "false", "Thrift's compact protocol"},
    {"metastore.service.discovery.mode", "", "service discovery"},
    {"metastore.catalog.default", "hive", "a catalog other than its default one"},
});

std::optional<std::string> FindVariable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

void ReadProperties(const std::filesystem::path& file, Options& properties, int depth = 0) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_file(file.c_str());
  const pugi::xml_node root = document.child("configuration");
  if (!parsed || !root || depth > kMaxIncludeDepth) {
    const char* const flaw = !root ? "no <configuration> element" : "includes nest too deeply";
    throw Error(codes::kInvalidArgument, fmt::format("cannot read {}: {}", file.string(),
                                                     parsed ? flaw : parsed.description()));
  }
  for (const pugi::xml_node node : root.children()) {
    const std::string_view tag = node.name();
    if (tag == "property") {
      properties[std::string(Trim(node.child_value("name")))] = Trim(node.child_value("value"));
    } else if (tag.ends_with(":include")) {
      const auto included =
          file.parent_path() / io::StripFileScheme(node.attribute("href").value());
      std::error_code ignored;
      const bool has_fallback = !node.first_child().empty();
      if (!has_fallback || exists(included, ignored))
        ReadProperties(included, properties, depth + 1);
    }
  }
}

/// A folder that the option names must have one of the files. One from the environment need not.
void ReadFolder(const Options& options, const char* key, const char* variable,
                std::initializer_list<const char*> names, Options& properties) {
  const std::optional<std::string> given = FindOption(options, key);
  const std::optional<std::string> folder = given ? given : FindVariable(variable);
  if (!folder) return;
  bool found = false;
  for (const char* name : names) {
    const auto file = std::filesystem::path(io::StripFileScheme(*folder)) / name;
    if (std::error_code ignored; !exists(file, ignored)) continue;
    ReadProperties(file, properties);
    found = true;
  }
  if (given && !found) {
    paimon::RejectOption(options, key, fmt::format("a local folder that has {}", *names.begin()));
  }
}

/// Replaces `${name}` and `${env.NAME}`, up to the first that is not defined.
std::string Expand(std::string text, const Options& properties) {
  for (int i = 0; i < kMaxSubstitutions; ++i) {
    const size_t begin = text.find("${");
    const size_t end = text.find('}', begin);
    if (end == std::string::npos) break;
    const std::string name = text.substr(begin + 2, end - begin - 2);
    const auto value =
        name.starts_with("env.") ? FindVariable(name.substr(4)) : FindOption(properties, name);
    if (!value) break;
    text.replace(begin, end + 1 - begin, *value);
  }
  return text;
}

/// Each setting under the name that a standalone metastore gives it, which wins over Hive's.
Options ReadConfiguration(const Options& options) {
  Options raw;
  ReadFolder(options, "metadata.iceberg.hadoop-conf-dir", "HADOOP_CONF_DIR",
             {"core-site.xml", "hdfs-site.xml", "hive-site.xml"}, raw);
  ReadFolder(options, "metadata.iceberg.hive-conf-dir", "HIVE_CONF_DIR",
             {"hive-site.xml", "hivemetastore-site.xml", "metastore-site.xml"}, raw);
  Options properties;
  for (const auto& [key, value] : raw) {
    if (value.empty()) continue;
    std::string name = key.starts_with("hive.metastore.") ? key.substr(5) : key;
    if (key == "hive.metastore.uris") name = "metastore.thrift.uris";
    if (key == "hive.txn.timeout") name = "metastore.txn.timeout";
    properties[name] = Expand(value, raw);
  }
  return properties;
}

MetastoreAddress ParseAddress(std::string_view uri) {
  constexpr std::string_view kScheme = "thrift://";
  if (uri.contains('@')) {
    throw Error(codes::kInvalidArgument, "a metastore's URI cannot hold a user or a password");
  }
  std::string_view host = uri.starts_with(kScheme) ? uri.substr(kScheme.size()) : "";
  if (host.ends_with('/')) host.remove_suffix(1);
  int64_t port = kDefaultPort;
  if (const size_t colon = host.rfind(':'); colon != std::string::npos && !host.ends_with(']')) {
    port = ParseInt64(host.substr(colon + 1)).value_or(0);
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.contains('/') || port < 1 || port > UINT16_MAX) {
    throw Error(codes::kInvalidArgument, fmt::format("{:?} is not a metastore's URI", uri),
                "write metadata.iceberg.uri=thrift://HOST:PORT, with commas between several");
  }
  return {std::string(uri), std::string(host), static_cast<int>(port)};
}

std::string UserName() {
  if (const auto name = FindVariable("HADOOP_USER_NAME")) return *name;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? entry.pw_name : "lakepact";
}

std::chrono::milliseconds LockLifetime(Options properties) {
  constexpr const char* kKey = "metastore.txn.timeout";
  std::string& text = properties.try_emplace(kKey, "300").first->second;
  // Hive's bare numbers are seconds.
  if (ParseInt64(text)) text += "s";
  return std::chrono::milliseconds(paimon::DurationOption(properties, kKey, 0));
}

}  // namespace

HiveSettings ReadHiveSettings(const Settings& settings) {
  const Options properties = ReadConfiguration(settings.options);
  for (const Limit& limit : kLimits) {
    const std::optional<std::string> value = FindOption(properties, limit.key);
    if (!value || EqualsIgnoreAsciiCase(*value, limit.value)) continue;
    throw Error(codes::kUnsupported,
                fmt::format("a Hive Metastore with {} is not supported: its settings have {}={}",
                            limit.feature, limit.key, *value),
                "use an endpoint of the metastore that speaks plain Thrift, or its REST catalog");
  }
  std::optional<std::string> uris = FindOption(settings.options, "metadata.iceberg.uri");
  if (!uris) uris = FindOption(properties, "metastore.thrift.uris");
  if (!uris || uris->empty()) {
    throw Error(codes::kInvalidArgument, "metadata.iceberg.storage=hive-catalog needs a metastore",
                "set metadata.iceberg.uri=thrift://HOST:PORT, or metadata.iceberg.hive-conf-dir to "
                "a folder whose hive-site.xml has hive.metastore.uris");
  }
  HiveSettings hive{
      .timeout = settings.timeout,
      .user = UserName(),
      .sends_user = paimon::BoolOption(properties, "metastore.execute.setugi", true),
      .locks = paimon::BoolOption(properties, "iceberg.engine.hive.lock-enabled", true),
      .lock_lifetime = LockLifetime(properties)};
  for (const std::string_view uri : Split(*uris, ',')) {
    hive.addresses.push_back(ParseAddress(Trim(uri)));
  }
  return hive;
}

}  // namespace lakepact::catalog
