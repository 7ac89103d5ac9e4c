#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "call.h"
#include "contract/assets.h"
#include "contract/lint/lint.h"
#include "contract/load.h"
#include "contract_view.h"
#include "front/contracts/diff.h"
#include "front/contracts/export_odcs.h"
#include "front/contracts/schema_export.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

using Text = std::optional<std::string>;

// The text that `work(findings)` gives unless there are errors, and the findings.
template <typename Work>
std::pair<Text, std::string> WithFindings(const Document& document, Work work) {
  Diagnostics findings;
  Text text = Call(document, findings, [&](const Cancelled&) { return work(findings); });
  return {std::move(text), DumpFindings(findings, &document)};
}

auto Describe(const Document& document) {
  return WithFindings(document, [&](Diagnostics& findings) -> Text {
    const auto contract = contract::Load(document, findings, cloud::Storage());
    if (!contract || findings.has_errors()) return std::nullopt;
    return DescribeContract(*contract, contract->assets.empty()
                                           ? nullptr
                                           : contract::ChooseAsset(*contract, "", findings));
  });
}

auto ExportOdcs(const Document& document, bool as_yaml) {
  return WithFindings(document, [&](Diagnostics& findings) {
    return app::ExportOdcs(document, as_yaml ? app::Notation::kYaml : app::Notation::kJson,
                           findings);
  });
}

auto ExportSchema(const Document& document, const std::string& format, const std::string& profile,
                  const std::string& asset) {
  return WithFindings(document, [&](Diagnostics& findings) {
    return app::ExportSchema(document, asset, schema_export::FindTarget(format, profile), findings);
  });
}

}  // namespace

void BindContracts(nb::module_& module) {
  nb::class_<Document>(module, "Document")
      .def(nb::init<std::string, std::string>())
      .def_ro("name", &Document::name)
      .def_ro("text", &Document::text);
  module.def("read_document", [](const std::string& path) {
    return Call([&](const Cancelled&) { return contract::ReadDocument(cloud::Storage(), path); });
  });
  module.def("describe_contract", Describe);
  module.def("export_odcs", ExportOdcs);
  module.def("export_schema", ExportSchema);
  module.def("lint", [](const Document& document) {
    return Call([&](const Cancelled&) {
      return DumpFindings(contract::lint::Lint(document, cloud::Storage()), &document);
    });
  });
  module.def("diff", [](const Document& before, const Document& after) {
    return Call([&](const Cancelled&) {
      return app::RenderJson(app::CompareDocuments(cloud::Storage(), before, after));
    });
  });
}

}  // namespace lakepact::python
