#include "run/notify/lineage_transports.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "run/notify/lineage_config.h"
#include "run/notify/notifier.h"
#include "run/notify/transports.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::notify {
namespace {

[[noreturn]] void RefuseTransport(std::string reason) {
  throw Error(codes::kNotDelivered, std::move(reason));
}

bool Switch(const Json& section, std::string_view key, bool usual) {
  const std::string text = AsciiLower(SettingText(Setting(section, key)));
  return usual ? text != "false" : text == "true";
}

double NumberSetting(const Json& section, std::string_view key, double usual) {
  const auto number = Number::Parse(SettingText(Setting(section, key)));
  return number ? number->ToDouble() : usual;
}

// A name of a kind, unless it is some other text, which could be an address or a key.
std::string QuotedKind(const std::string& type) {
  const bool is_name = std::ranges::all_of(AsciiLower(type), [](char c) {
    return (c >= 'a' && c <= 'z') || c == '_' || c == '.' || IsDigit(c);
  });
  return is_name ? fmt::format("\"{}\"", type) : "that is named";
}

std::vector<std::string> HeadersOf(const Json& section) {
  std::vector<std::string> headers;
  const Json& auth = Setting(section, "auth");
  if (const std::string type = SettingText(Setting(auth, "type")); type == "api_key") {
    std::string key;
    for (const char* const name : {"apiKey", "apikey", "api_key"}) {
      if (key.empty()) key = SettingText(Setting(auth, name));
    }
    if (key.empty()) RefuseTransport("the http transport's auth has no apiKey");
    headers.push_back("Authorization: Bearer " + key);
  } else if (!type.empty()) {
    RefuseTransport(
        fmt::format("the auth type {} is not supported, only api_key", QuotedKind(type)));
  }
  for (const auto& [name, value] : Setting(section, "custom_headers").items())
    headers.push_back(fmt::format("{}: {}", name, SettingText(value)));
  for (const std::string& header : headers) {
    if (header.find_first_of("\r\n") != std::string::npos)
      RefuseTransport("the http transport's key or one of its headers holds a line break");
  }
  return headers;
}

Transport OpenHttp(const Json& section) {
  const Json& endpoint = Setting(section, "endpoint");
  std::string url = ResolveUrl(SettingText(Setting(section, "url")),
                               endpoint.is_null() ? "api/v1/lineage" : SettingText(endpoint));
  if (url.empty()) RefuseTransport("the http transport's url is no http:// or https:// address");
  const double seconds = std::clamp(NumberSetting(section, "timeout", 5), 0.001, 3600.0);
  return HttpTransport({.url = std::move(url),
                        .headers = HeadersOf(section),
                        .verifies = Switch(section, "verify", true)},
                       std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000)));
}

Transport OpenFile(const Json& section) {
  const std::string path = SettingText(Setting(section, "log_file_path"));
  if (path.empty() || !io::RemoteScheme(path).empty())
    RefuseTransport("the file transport needs a log_file_path on the local disk");
  return FileTransport(std::string(io::StripFileScheme(path)), Switch(section, "append", false));
}

// Members that all get every event stay apart, so that one which hangs keeps none from the others.
std::vector<Transport> OpenComposite(const Json& section, std::vector<std::string>& problems) {
  std::vector<const Json*> members;
  for (const Json& member : Setting(section, "transports")) members.push_back(&member);
  if (members.empty()) RefuseTransport("the composite transport has no transports");
  if (Switch(section, "sort_transports", false)) {
    std::ranges::stable_sort(members, std::greater(), [](const Json* member) {
      return NumberSetting(*member, "priority", 0);
    });
  }
  std::vector<Transport> all;
  for (const Json* member : members) all.append_range(OpenLineageTransports(*member, problems));
  const bool stops_at_success = !Switch(section, "continue_on_success", true);
  const bool stops_at_failure = !Switch(section, "continue_on_failure", true);
  if (all.empty() || (!stops_at_success && !stops_at_failure)) return all;
  return {ChainTransport(std::move(all), stops_at_success, stops_at_failure)};
}

}  // namespace

std::vector<Transport> OpenLineageTransports(const Json& section,
                                             std::vector<std::string>& problems) {
  const std::string type = SettingText(Setting(section, "type"));
  if (section.empty() || type == "noop") return {};
  try {
    if (type == "http" || type == "async_http") return {OpenHttp(section)};
    if (type == "file") return {OpenFile(section)};
    if (type == "console") return {ConsoleTransport()};
    if (type == "composite") return OpenComposite(section, problems);
    if (type.empty()) RefuseTransport("a transport has no type");
    RefuseTransport(
        fmt::format("the transport {} is not supported, only http, file, console and composite",
                    QuotedKind(type)));
  } catch (const Error& error) {
    problems.emplace_back(error.what());
  }
  return {};
}

}  // namespace lakepact::notify
