// A contract in any standard: linted, loaded, exported, and written as ODCS.

#include <nlohmann/json.hpp>

#include "contract/export/export.h"
#include "contract/lint/lint.h"
#include "contract/load.h"
#include "contract/writer/odcs_writer.h"
#include "fuzz/target.h"
#include "support/base/document.h"
#include "support/base/node_writer.h"
#include "support/memory_file_system.h"

namespace lakepact::fuzz {

void Try(std::string_view input) {
  testing::MemoryFileSystem fs;
  const Document document{.name = "/contract.yaml", .text = DecodeText(std::string(input))};
  const Diagnostics linted = contract::lint::Lint(document, fs);
  for (const Diagnostic& finding : linted.all()) {
    Expect(!finding.span || finding.span->end <= document.text.size(), "a span is in the text");
    RenderText(finding, &document);
  }

  Diagnostics findings;
  const std::optional<contract::Contract> model = contract::Load(document, findings, fs);
  if (!model || findings.has_errors()) return;
  for (const contract::Asset& asset : model->assets) {
    for (const schema_export::Target& target : schema_export::Targets()) {
      Diagnostics losses;
      const std::optional<std::string> schema = Export(*model, asset, target, losses);
      Expect(schema ? Json::accept(*schema) : losses.has_errors(), "JSON, or a reason");
    }
  }
  WriteYaml(contract::odcs::WriteContract(*model));
}

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
