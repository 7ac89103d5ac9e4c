#include "contract/load.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/datapackage/datapackage.h"
#include "contract/lakelogic/lakelogic.h"
#include "contract/odcs/odcs.h"
#include "contract/variables.h"
#include "support/base/yaml.h"

namespace lakepact::contract {
namespace {

std::optional<Contract> Read(const Document& document, Diagnostics& findings, FileSystem& fs,
                             Node* tree, Variables* variables) {
  std::optional<Node> root = ParseYaml(document.text, findings);
  if (!root) return std::nullopt;
  if (tree != nullptr) *tree = *root;
  Reader reader(findings);
  const Node kind = (*root)["kind"];
  if (!kind.has_value() && (*root)["resources"].has_value()) {
    return datapackage::ReadPackage(*root, document.name, fs, findings);
  }
  if (variables != nullptr) root = variables->Fill(*root, findings);
  if (kind.text() == "DataContract") return odcs::ReadContract(*root, findings);
  if (lakelogic::IsContract(*root)) return lakelogic::ReadContract(*root, findings);
  if ((*root)["apiVersion"].has_value() && (*root)["schema"].has_value()) {
    reader.Fail(Either(kind, *root), kind.has_value() ? codes::kInvalidValue : codes::kMissingKey,
                "the contract's kind is not DataContract", "write \"kind: DataContract\"");
    return odcs::ReadContract(*root, findings);
  }
  reader.Fail(Either(kind, *root), codes::kNotAContract,
              root->has_value() ? "the file is not an ODCS contract" : "the file is empty",
              "a contract starts with \"apiVersion: v3.1.0\" and \"kind: DataContract\"");
  return std::nullopt;
}

void AddInOrder(const Diagnostics& found, Diagnostics& findings) {
  std::vector<const Diagnostic*> ordered;
  ordered.reserve(found.all().size());
  for (const Diagnostic& finding : found.all()) ordered.push_back(&finding);
  const auto place = [](const Diagnostic* finding) {
    return std::pair<size_t, std::string_view>(finding->span.value_or(Span{}).begin,
                                               finding->message);
  };
  std::ranges::stable_sort(ordered, {}, place);
  // A mistake under an anchor is found once for each alias.
  ordered.erase(std::ranges::unique(ordered, {}, place).begin(), ordered.end());
  for (const Diagnostic* finding : ordered) findings.Add(*finding);
}

}  // namespace

Document ReadDocument(FileSystem& fs, std::string_view path) {
  const std::optional<FileInfo> info = fs.Stat(path);
  if (info && info->size > static_cast<int64_t>(kMaxDocumentBytes)) {
    throw Error(codes::kLimitExceeded,
                fmt::format("{} is larger than {} MiB, the limit for a contract", path,
                            kMaxDocumentBytes >> 20),
                "check that this is the contract, not the data");
  }
  return {.name = std::string(path), .text = DecodeText(fs.Read(path))};
}

std::optional<Contract> Load(const Document& document, Diagnostics& findings, FileSystem& fs,
                             Node* tree) {
  Diagnostics found;
  std::optional<Contract> contract = Read(document, found, fs, tree, /*variables=*/nullptr);
  AddInOrder(found, findings);
  return contract;
}

std::optional<Contract> Load(const Document& document, Variables& variables, Diagnostics& findings,
                             FileSystem& fs) {
  Diagnostics found;
  std::optional<Contract> contract = Read(document, found, fs, /*tree=*/nullptr, &variables);
  AddInOrder(found, findings);
  return contract;
}

}  // namespace lakepact::contract
