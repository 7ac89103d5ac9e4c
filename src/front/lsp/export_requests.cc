#include <algorithm>
#include <set>
#include <utility>

#include "front/contracts/schema_export.h"
#include "front/lsp/message.h"
#include "front/lsp/requests.h"
#include "support/base/json.h"

namespace lakepact::lsp {
namespace {

using contract::Asset;

// The contract's author chose the asset's name, so only what is safe in any folder stays.
std::string FileName(Analysis& analysis, std::string_view asset, std::string_view extension) {
  const contract::Contract& model = analysis.model();
  const std::vector<const Asset*> exportable = app::ExportableAssets(model);
  std::string name(asset);
  if (name.empty()) name = exportable.empty() ? "schema" : exportable.front()->name;
  const auto unsafe = [](char c) {
    return static_cast<unsigned char>(c) < ' ' || std::string_view("/\\:*?\"<>|").contains(c);
  };
  std::ranges::replace_if(name, unsafe, '_');
  if (name.starts_with('.')) name.front() = '_';
  return name.append(extension);
}

}  // namespace

Json ListFormats(Workspace& /*workspace*/, const Json& /*params*/) {
  return ReadJson(app::SchemaFormatsJson());
}

Json ListAssets(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  Analysis& analysis = file.analysis();
  Json assets = Json::array();
  if (analysis.parses()) {
    for (const Asset* asset : app::ExportableAssets(analysis.model())) {
      assets.push_back({{"name", asset->name},
                        {"physicalName", asset->stored_name()},
                        {"fieldCount", asset->fields.size()},
                        {"range", file.RangeOf(asset->origin.span.value_or(Span{}))}});
    }
  }
  return {{"assets", std::move(assets)}};
}

Json ExportSchema(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  Analysis& analysis = file.analysis();
  const schema_export::Target& target =
      schema_export::FindTarget(TextAt(params, "format"), OptionalTextAt(params, "profile"));
  const std::string asset = OptionalTextAt(params, "asset");
  Diagnostics findings;
  const std::optional<std::string> text =
      app::ExportSchema(analysis.document(), asset, target, findings, workspace.fs);

  const auto identity = [](const Diagnostic& finding) {
    return std::pair(finding.span.value_or(Span{}).begin, finding.code.name);
  };
  std::set<std::pair<size_t, std::string_view>> published;
  for (const Diagnostic& finding : analysis.findings().all()) published.insert(identity(finding));
  Json diagnostics = Json::array();
  for (const Diagnostic& finding : findings.all()) {
    if (text && published.contains(identity(finding))) continue;
    diagnostics.push_back(DiagnosticOf(file, finding, "lakepact export"));
  }
  return {{"text", text ? Json(*text) : Json()},
          {"fileName", text ? Json(FileName(analysis, asset, target.extension)) : Json()},
          {"diagnostics", std::move(diagnostics)}};
}

}  // namespace lakepact::lsp
