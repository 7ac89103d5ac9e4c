#include "front/lsp/language/recognize.h"

#include <algorithm>
#include <utility>

#include "contract/lakelogic/lakelogic.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

using contract::Standard;

bool Resembles(std::string_view text, std::string_view word) {
  return !SuggestClosest(text, std::span(&word, 1)).empty();
}

bool HasAny(const Node& mapping, std::string_view keys) {
  return std::ranges::any_of(Split(keys, ' '), [&](std::string_view key) {
    return mapping[key].kind() != Node::Kind::kAbsent;
  });
}

// Kubernetes has `kind` and `apiVersion` too, with versions such as `v1` and `apps/v1`.
bool IsOdcs(const Node& root) {
  static constexpr std::string_view kKind = "DataContract";
  const std::string& version = root["apiVersion"].text();
  const std::string& kind = root["kind"].text();
  if (version.contains('/')) return false;
  if (Resembles(kind, kKind)) return true;
  const bool third = version.starts_with("v3.") || version.starts_with("3.");
  return third && std::ranges::count(version, '.') == 2 &&
         (kKind.starts_with(kind) || HasAny(root, "schema"));
}

// Kustomize, pipelines and deployment templates have `resources` too.
bool IsDataPackage(const Node& root) {
  if (HasAny(root, "kind")) return false;
  if (root["$schema"].text().ends_with("/datapackage.json")) return true;
  if (root["profile"].text().ends_with("data-package")) return true;
  return std::ranges::any_of(root["resources"].items(), [](const Node& resource) {
    return HasAny(resource["schema"], "fields") ||
           (HasAny(resource, "path data") && HasAny(resource, "name schema"));
  });
}

bool IsLakeLogic(const Node& root) {
  if (!contract::lakelogic::IsContract(root)) return false;
  const auto lists_fields = [](const NodeEntry& entry) {
    const auto items = entry.value.items();
    return Resembles(entry.key.text(), "fields") &&
           (items.empty() || HasAny(items.front(), "name type") ||
            std::ranges::any_of(items, [](const Node& item) { return HasAny(item, "name"); }));
  };
  return std::ranges::any_of(root["model"].entries(), lists_fields) ||
         HasAny(root["quality"], "row_rules dataset_rules") ||
         HasAny(root["materialization"], "strategy") ||
         HasAny(root["info"], "table_name target_layer") ||
         (HasAny(root["info"], "title") && HasAny(root, "model"));
}

std::optional<Standard> ByName(std::string_view path) {
  static constexpr std::pair<std::string_view, Standard> kEndings[] = {
      {".odcs", Standard::kOdcs},
      {".olc", Standard::kLakeLogic},
      {".lakelogic", Standard::kLakeLogic},
      {"datapackage", Standard::kDataPackage}};
  const std::string stem = AsciiLower(path.substr(0, path.rfind('.')));
  for (const auto& [ending, standard] : kEndings) {
    if (stem.ends_with(ending)) return standard;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Standard> Recognize(std::string_view path, const Node& root) {
  if (IsOdcs(root)) return Standard::kOdcs;
  if (IsDataPackage(root)) return Standard::kDataPackage;
  if (IsLakeLogic(root)) return Standard::kLakeLogic;
  return ByName(path);
}

}  // namespace lakepact::lsp
