#include "front/lsp/language/analysis.h"

#include <utility>

#include "contract/datapackage/datapackage.h"
#include "contract/lakelogic/lakelogic.h"
#include "contract/lint/lint.h"
#include "contract/odcs/odcs.h"
#include "front/lsp/language/recognize.h"
#include "front/lsp/language/salvage.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::lsp {

using contract::Standard;

Analysis::Analysis(Document document, FileSystem& fs, std::optional<Standard> before)
    : document_(std::move(document)), fs_(fs) {
  // What was a contract most likely still is one, so the lint's own parse serves.
  if (before) {
    findings_ = contract::lint::Lint(document_, fs_, &tree_);
  } else {
    Diagnostics ignored;
    tree_ = ParseYaml(document_.text, ignored).value_or(Node());
  }
  parses_ = tree_.kind() != Node::Kind::kAbsent;
  if (!parses_) tree_ = Salvage(document_.text);
  standard_ = Recognize(document_.name, tree_);
  if (!standard_ && !parses_) standard_ = before;
  if (!standard_) findings_ = Diagnostics();
}

bool Analysis::is_json() const { return Trim(document_.text).starts_with('{'); }

const contract::Contract& Analysis::model() {
  if (model_) return *model_;
  Diagnostics ignored;
  if (!standard_ || !tree_.is_mapping()) {
    model_ = contract::Contract{};
  } else if (standard_ == Standard::kDataPackage) {
    model_ = contract::datapackage::ReadPackage(tree_, document_.name, fs_, ignored);
  } else if (standard_ == Standard::kLakeLogic) {
    model_ = contract::lakelogic::ReadContract(tree_, ignored);
  } else {
    model_ = contract::odcs::ReadContract(tree_, ignored);
  }
  return *model_;
}

const Diagnostics& Analysis::findings() {
  if (!findings_) findings_ = contract::lint::Lint(document_, fs_);
  return *findings_;
}

void Analysis::Index(const Node& node) {
  // An alias repeats a mapping that is already there.
  if (node.is_mapping() && !mappings_.emplace(node.span()->begin, node).second) return;
  for (const Node& item : node.items()) Index(item);
  for (const NodeEntry& entry : node.entries()) Index(entry.value);
}

const Node& Analysis::MappingAt(const Origin& origin) {
  static const Node absent;
  if (mappings_.empty()) Index(tree_);
  const auto found = origin.span ? mappings_.find(origin.span->begin) : mappings_.end();
  return found != mappings_.end() && found->second.span() == origin.span ? found->second : absent;
}

Span Analysis::NameOf(const Origin& origin, std::string_view key) {
  const Span whole = origin.span.value_or(Span{});
  const Span start{whole.begin, whole.begin};
  const Span name = MappingAt(origin)[key].span().value_or(start);
  // A name that an alias brings in stands elsewhere.
  return name.begin >= whole.begin && name.end <= whole.end ? name : start;
}

}  // namespace lakepact::lsp
