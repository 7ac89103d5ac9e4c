#include "contract/lint/lint.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "contract/lint/checks.h"
#include "contract/load.h"
#include "contract/masks.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

void CheckMeaning(Contract& contract, Diagnostics& findings) {
  Diagnostics found;
  CheckValues(contract, found);
  CheckNames(contract, found);
  CheckReferences(contract, found);
  for (Asset& asset : contract.assets) {
    for (Field& field : asset.fields) CompleteShape(field, found);
    for (MaskConflict& conflict : FindMaskConflicts(asset)) {
      conflict.finding.hint =
          conflict.can_hash ? "mask it with hash, which keeps values distinct, or with none"
                            : "make it optional and no key, make it text, or mask it with none";
      if (conflict.is_default) {
        conflict.finding.severity = Severity::kWarning;
        conflict.finding.hint.insert(0, "a run needs another mask than the label's default: ");
      }
      found.Add(std::move(conflict.finding));
    }
    ReportUnknownLabels(asset, Severity::kWarning, found);
  }
  // What only lakepact cannot run leaves the contract valid.
  for (const Diagnostic& finding : found.all()) {
    findings.Add(finding.code == codes::kUnsupported ? AsWarning(finding) : finding);
  }
}

std::string_view FirstQuoted(std::string_view text) {
  const std::vector<std::string_view> pieces = Split(text, '"');
  return pieces.size() < 3 ? "" : pieces[1];
}

// Two passes speak of the same mistake if this is equal. A value is reported once, but a mapping
// may have several things wrong with it.
std::pair<std::string, std::string> Subject(const Diagnostic& finding) {
  if (finding.code == codes::kMissingKey) {
    return {finding.path,
            std::string(finding.message.contains("an operator") ? "an operator"
                                                                : FirstQuoted(finding.message))};
  }
  const bool of_mapping =
      finding.code == codes::kContradiction || finding.code == codes::kMaskConflict ||
      finding.code == codes::kUnknownLabel || finding.code == codes::kDanglingReference ||
      finding.code == codes::kSchemaSlip;
  return {finding.path, of_mapping ? finding.message : ""};
}

size_t Offset(const Diagnostic& finding) { return finding.span.value_or(Span{}).begin; }

// Joins the passes' findings. Of two on one subject the earlier stays, unless the later is graver.
class Merger {
 public:
  void Add(const Diagnostics& pass) {
    const size_t earlier_passes = merged_.size();
    // A mistake under an anchor is found once for each alias.
    std::set<std::pair<size_t, std::string_view>> seen;
    for (const Diagnostic& finding : pass.all()) {
      if (!seen.emplace(Offset(finding), finding.message).second) continue;
      const size_t index = subjects_.try_emplace(Subject(finding), merged_.size()).first->second;
      if (index >= earlier_passes) {
        merged_.push_back(finding);
      } else if (finding.severity < merged_[index].severity) {
        Replace(merged_[index], finding);
      }
    }
  }

  Diagnostics Finish() && {
    DropMissingKeysThatAreMisspelt();
    std::ranges::stable_sort(merged_, {}, Offset);
    Diagnostics findings;
    for (Diagnostic& finding : merged_) findings.Add(std::move(finding));
    return findings;
  }

 private:
  // A reader knows where a misplaced key belongs.
  static void Replace(Diagnostic& milder, Diagnostic graver) {
    if (milder.code == codes::kUnknownKey && milder.message.ends_with("here"))
      graver.hint = milder.hint;
    milder = std::move(graver);
  }

  void DropMissingKeysThatAreMisspelt() {
    std::set<std::pair<std::string, std::string>> misspelt;
    for (const Diagnostic& finding : merged_) {
      if (finding.code != codes::kUnknownKey || finding.severity != Severity::kError) continue;
      const size_t dot = finding.path.rfind('.');
      const std::string_view meant = FirstQuoted(finding.hint);
      if (meant.empty()) continue;
      misspelt.emplace(finding.path.substr(0, dot == std::string::npos ? 0 : dot),
                       meant.starts_with("must") ? "an operator" : meant);
    }
    std::erase_if(merged_, [&](const Diagnostic& finding) {
      return finding.code == codes::kMissingKey && misspelt.contains(Subject(finding));
    });
  }

  std::vector<Diagnostic> merged_;
  std::map<std::pair<std::string, std::string>, size_t> subjects_;
};

}  // namespace

Diagnostics Lint(const Document& document, FileSystem& fs, Node* tree) {
  Diagnostics read;
  Node root;
  std::optional<Contract> contract = Load(document, read, fs, &root);
  if (tree != nullptr) *tree = root;
  if (!contract) return read;
  Diagnostics structure;
  const std::optional<Version> version = NearestVersion(contract->api_version);
  if (contract->standard == Standard::kOdcs && version) CheckStructure(root, *version, structure);
  Diagnostics meaning;
  CheckMeaning(*contract, meaning);
  Merger merger;
  for (const Diagnostics* pass : {&read, &structure, &meaning}) merger.Add(*pass);
  return std::move(merger).Finish();
}

}  // namespace lakepact::contract::lint
