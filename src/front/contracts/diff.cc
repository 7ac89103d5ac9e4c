#include "front/contracts/diff.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "contract/diff/report.h"
#include "contract/load.h"
#include "support/base/json.h"

namespace lakepact::app {
namespace {

std::optional<contract::Contract> LoadInto(ComparedFile& file, FileSystem& fs) {
  Diagnostics findings;
  std::optional<contract::Contract> contract = contract::Load(file.document, findings, fs);
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity == Severity::kError) file.errors.Add(finding);
  }
  if (findings.has_errors()) contract.reset();
  return contract;
}

}  // namespace

Comparison CompareFiles(FileSystem& fs, std::string_view before, std::string_view after) {
  Document first = contract::ReadDocument(fs, before);
  return CompareDocuments(fs, std::move(first), contract::ReadDocument(fs, after));
}

Comparison CompareDocuments(FileSystem& fs, Document before, Document after) {
  Comparison comparison{.before = {std::move(before)}, .after = {std::move(after)}};
  const auto from = LoadInto(comparison.before, fs);
  const auto to = LoadInto(comparison.after, fs);
  if (from && to) comparison.changes = contract::diff::Compare(*from, *to);
  return comparison;
}

std::string RenderJson(const Comparison& comparison) {
  if (comparison.changes)
    return JsonText(contract::diff::RenderJson(*comparison.changes), 2) + "\n";
  Json report = {{"changes", nullptr}};
  for (const ComparedFile* file : {&comparison.before, &comparison.after}) {
    for (const Diagnostic& error : file->errors.all()) {
      report["findings"].push_back(lakepact::RenderJson(error, &file->document));
    }
  }
  return JsonText(report, 2) + "\n";
}

}  // namespace lakepact::app
