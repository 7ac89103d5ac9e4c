#include "run/notify/lineage_config.h"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "lakepact/file_system.h"
#include "support/base/node_writer.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::notify {
namespace {

constexpr std::string_view kNestedPrefix = "OPENLINEAGE__";

// The variables are taken in reverse order of their names, so one that sets a whole section wins.
Json ConfigOfVariables() {
  std::map<std::string, std::string, std::greater<>> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    std::string_view pair = *entry;
    if (!pair.starts_with(kNestedPrefix) || !pair.contains('=')) continue;
    pair.remove_prefix(kNestedPrefix.size());
    variables[AsciiLower(pair.substr(0, pair.find('=')))] = pair.substr(pair.find('=') + 1);
  }
  Json config = Json::object();
  for (const auto& [name, text] : variables) {
    Json* place = &config;
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 2) {
      end = name.find("__", start);
      if (!place->is_object()) *place = Json::object();
      place = &(*place)[name.substr(start, end - start)];
    }
    *place = TryReadJson(text);
    // As a number, a key such as 12e3 would change.
    if (place->is_discarded() || place->is_number()) *place = text;
  }
  return config;
}

std::string FindConfigFile(std::vector<std::string>& problems) {
  const auto is_file = [](const std::string& path) { return ::access(path.c_str(), R_OK) == 0; };
  if (std::string named = Variable("OPENLINEAGE_CONFIG"); !named.empty()) {
    if (is_file(named)) return named;
    problems.emplace_back("OPENLINEAGE_CONFIG names no file that can be read");
  }
  for (const std::string& path :
       {std::string("openlineage.yml"), Variable("HOME") + "/.openlineage/openlineage.yml"}) {
    if (is_file(path)) return path;
  }
  return "";
}

// A parser's message could quote a key, so none is passed on.
Json ConfigOfFile(std::vector<std::string>& problems) {
  const std::string path = FindConfigFile(problems);
  if (path.empty()) return Json::object();
  try {
    Diagnostics findings;
    const std::optional<Node> root = ParseYaml(LocalFileSystem().Read(path), findings);
    if (root && !root->has_value()) return Json::object();
    if (root && root->is_mapping()) return ReadJson(WriteJson(*root));
    problems.push_back(fmt::format("{} is not a YAML mapping", path));
  } catch (const Error&) {
    problems.push_back(fmt::format("{} cannot be read", path));
  }
  return Json::object();
}

// It serves if nothing else names a transport, and is one more member of a composite one.
void AddSimpleTransport(Json& config) {
  const std::string url = Variable("OPENLINEAGE_URL");
  if (url.empty()) return;
  Json simple = {{"type", "http"}, {"url", url}};
  if (std::getenv("OPENLINEAGE_ENDPOINT") != nullptr)
    simple["endpoint"] = Variable("OPENLINEAGE_ENDPOINT");
  if (const std::string key = Variable("OPENLINEAGE_API_KEY"); !key.empty())
    simple["auth"] = {{"type", "api_key"}, {"apiKey", key}};
  Json& transport = config["transport"];
  const std::string type = SettingText(Setting(transport, "type"));
  if (type.empty()) {
    transport = std::move(simple);
  } else if (type == "async_http") {
    simple.update(transport);
    transport = std::move(simple);
  } else if (Json& members = transport["transports"]; members.is_null() || members.is_object()) {
    members.emplace("default_http", std::move(simple));
  }
}

bool IsUuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(AsciiLower(text), kShape, [](char c, char wanted) {
    return wanted == '-' ? c == '-' : IsDigit(c) || (c >= 'a' && c <= 'f');
  });
}

Json RunAndJob(std::string_view space, std::string_view job, std::string_view run) {
  if (space.empty() || job.empty() || !IsUuid(run)) return nullptr;
  return {{"run", {{"runId", run}}}, {"job", {{"namespace", space}, {"name", job}}}};
}

Json RunAndJob(const Json& given) {
  const Json& job = Setting(given, "job");
  return RunAndJob(SettingText(Setting(job, "namespace")), SettingText(Setting(job, "name")),
                   SettingText(Setting(Setting(given, "run"), "runId")));
}

// `NAMESPACE/JOB/RUN`, of which only the first may hold slashes.
Json RunAndJobInVariable(const char* name, std::vector<std::string>& problems) {
  const std::string text = Variable(name);
  if (text.empty()) return nullptr;
  const std::vector<std::string_view> parts = Split(text, '/');
  Json parsed;
  if (parts.size() >= 3) {
    const std::string_view job = parts[parts.size() - 2];
    parsed = RunAndJob(text.substr(0, job.data() - text.data() - 1), job, parts.back());
  }
  if (parsed.is_null()) problems.push_back(fmt::format("{} is not NAMESPACE/JOB/UUID", name));
  return parsed;
}

}  // namespace

Json ReadLineageConfig(std::vector<std::string>& problems) {
  if (EqualsIgnoreAsciiCase(Variable("OPENLINEAGE_DISABLED"), "true")) return Json::object();
  Json config = ConfigOfVariables();
  config.merge_patch(ConfigOfFile(problems));
  AddSimpleTransport(config);
  return config;
}

Json ReadParentRun(std::vector<std::string>& problems) {
  Json parent;
  Json root;
  if (const std::string text = Variable("OPENLINEAGE_CONTEXT"); !text.empty()) {
    const Json context = TryReadJson(text);
    parent = RunAndJob(Setting(context, "parent"));
    root = RunAndJob(Setting(Setting(context, "parent"), "root"));
    if (parent.is_null()) problems.emplace_back("OPENLINEAGE_CONTEXT names no parent run and job");
  }
  if (parent.is_null()) {
    parent = RunAndJobInVariable("OPENLINEAGE_PARENT_ID", problems);
    root = RunAndJobInVariable("OPENLINEAGE_ROOT_PARENT_ID", problems);
  }
  if (parent.is_null()) return parent;
  if (root.is_null()) root = parent;
  parent["root"] = std::move(root);
  return parent;
}

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : std::string(Trim(value));
}

const Json& Setting(const Json& config, std::string_view key) {
  static const Json kNone;
  const auto found = config.find(key);
  return found == config.end() ? kNone : *found;
}

std::string SettingText(const Json& value) {
  if (value.is_string()) return std::string(Trim(value.get_ref<const std::string&>()));
  return value.is_number() || value.is_boolean() ? JsonText(value) : "";
}

}  // namespace lakepact::notify
