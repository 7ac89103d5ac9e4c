#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

#include "contract/field_id.h"
#include "contract/lint/checks.h"
#include "contract/table_name.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

// The readers report names that are equal.
void CheckCase(const std::vector<Field>& fields, Diagnostics& findings) {
  std::unordered_map<std::string, std::string_view> seen;
  seen.reserve(fields.size());
  for (const Field& field : fields) {
    const std::string& name = field.stored_name();
    const std::string_view first = seen.try_emplace(AsciiLower(name), name).first->second;
    if (first == name) continue;
    findings.Add(
        AsWarning(Problem(field.origin, codes::kDuplicateName,
                          fmt::format("\"{}\" and \"{}\" differ only in case", first, name),
                          "rename one, since most SQL engines take them for the same column")));
  }
}

void CheckFieldIds(const Asset& asset, std::string_view format, Diagnostics& findings) {
  std::unordered_set<std::string_view> seen;
  ForEachField(asset.fields, [&](const Field& field) {
    const Node* id = DeclaredFieldId(field, format);
    if (id == nullptr || seen.insert(id->text()).second) return;
    findings.Add(Problem(id->origin(), codes::kDuplicateId,
                         fmt::format("two fields have the {} field id {}", format, id->text()),
                         "give each field of the asset its own id"));
  });
}

}  // namespace

void CheckNames(const Contract& contract, Diagnostics& findings) {
  std::unordered_map<std::string, std::string_view> tables;
  for (const Asset& asset : contract.assets) {
    const std::string table = TableNameOf(asset);
    const std::string_view first = tables.try_emplace(table, asset.name).first->second;
    if (first != asset.name) {
      findings.Add(AsWarning(Problem(asset.origin, codes::kDuplicateName,
                                     fmt::format("two assets are stored as \"{}\"", table),
                                     "give one another physicalName")));
    }
    CheckCase(asset.fields, findings);
    ForEachField(asset.fields,
                 [&](const Field& field) { CheckCase(field.type.children, findings); });
    for (const std::string_view format : kFieldIdFormats) CheckFieldIds(asset, format, findings);
  }
}

}  // namespace lakepact::contract::lint
