#include "front/contracts/export_odcs.h"

#include <fmt/format.h>

#include "contract/equality.h"
#include "contract/load.h"
#include "contract/writer/odcs_writer.h"
#include "support/base/node_writer.h"

namespace lakepact::app {
namespace {

// Empty if `exported` is a sound copy of `original`.
std::string Flaw(const contract::Contract& original, const Document& exported) {
  Diagnostics findings;
  const std::optional<contract::Contract> copy = contract::Load(exported, findings);
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity != Severity::kError) continue;
    return fmt::format("{} at {}", finding.message, finding.path);
  }
  const std::string place =
      contract::FirstDifference(original, copy.value_or(contract::Contract{}));
  return place.empty() ? "" : place + " differs";
}

}  // namespace

std::optional<std::string> ExportOdcs(const Document& document, Notation notation,
                                      Diagnostics& findings) {
  const std::optional<contract::Contract> contract = contract::Load(document, findings);
  if (!contract || findings.has_errors()) return std::nullopt;
  const Node root = contract::odcs::WriteContract(*contract);
  Document exported{.name = document.name,
                    .text = notation == Notation::kJson ? WriteJson(root) : WriteYaml(root)};
  if (const std::string flaw = Flaw(*contract, exported); !flaw.empty()) {
    findings.Add({.code = codes::kExportDiffers,
                  .message = "the export would not read back as the same contract: " + flaw,
                  .hint = notation == Notation::kJson
                              ? "export it as YAML, or change that part of the contract"
                              : "change that part of the contract"});
    return std::nullopt;
  }
  return std::move(exported.text);
}

}  // namespace lakepact::app
