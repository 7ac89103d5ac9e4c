#include <fmt/format.h>

#include "contract/lint/checks.h"
#include "contract/resolver.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

using Reference = Relationship::Reference;

template <typename T>
Diagnostic Dangling(const Origin& at, std::string_view what, std::string_view name,
                    const std::vector<T>& scope, bool by_id) {
  std::vector<std::string_view> names;
  names.reserve(scope.size());
  for (const T& item : scope) names.emplace_back(by_id ? item.id : item.name);
  std::string hint = SuggestClosest(name, names);
  return Problem(
      at, codes::kDanglingReference,
      fmt::format("there is no {} {}\"{:.60}\"", what, by_id ? "with the id " : "", name),
      hint.empty() ? "declare it, or point at one that is declared" : std::move(hint));
}

TypeKind Family(const Field& field) {
  const Type& type = field.type;
  if (type.kind == TypeKind::kArray && !type.children.empty()) return Family(type.children[0]);
  return type.kind == TypeKind::kInteger || type.kind == TypeKind::kFloat ? TypeKind::kDecimal
                                                                          : type.kind;
}

class ReferenceChecker {
 public:
  ReferenceChecker(const Contract& contract, Diagnostics& findings)
      : contract_(contract), findings_(findings) {}

  void CheckAsset(const Asset& asset) {
    // A transformation may make the column.
    if (asset.execution.transformations.empty() && !asset.fields.empty()) {
      CheckColumns(asset.primary_key, asset.fields, asset.origin, "key column");
      CheckColumns(asset.partition_by, asset.fields, asset.origin, "partition column");
    }
    for (const Relationship& relationship : asset.relationships)
      CheckRelationship(relationship, asset, nullptr);
    ForEachField(asset.fields, [&](const Field& field) {
      if (field.type.kind == TypeKind::kObject && !field.type.children.empty()) {
        CheckColumns(field.constraints.required_properties, field.type.children, field.origin,
                     "required property");
      }
      for (const Relationship& relationship : field.relationships)
        CheckRelationship(relationship, asset, &field);
    });
  }

  // `element` is `table.column` or a table. With one asset, the column alone will do.
  void CheckElement(std::string_view element, const Origin& origin) {
    const std::vector<std::string_view> words = Split(element, '.');
    if (element.empty() || contract_.assets.empty() || element.contains('/')) return;
    Reference reference{.path = {words.begin(), words.end()}, .origin = origin};
    if (resolver_.FindAsset(element) != nullptr) return;
    if (words.size() > 1 || contract_.assets.size() > 1) {
      reference.asset = words[0];
      reference.path.erase(reference.path.begin());
    }
    Diagnostics found;
    Resolve(reference, contract_.assets[0], found);
    for (const Diagnostic& finding : found.all()) findings_.Add(AsWarning(finding));
  }

 private:
  void CheckColumns(const std::vector<std::string>& names, const std::vector<Field>& fields,
                    const Origin& origin, std::string_view what) {
    for (const std::string& name : names) {
      if (resolver_.FindField(fields, name) == nullptr)
        findings_.Add(Dangling(origin, what, name, fields, false));
    }
  }

  // Null if the reference is in error, leaves the file or ends at an asset.
  const Field* Resolve(const Reference& reference, const Asset& owner, Diagnostics& findings) {
    if (!reference.file.empty() || reference.text.contains("${")) return nullptr;
    const bool by_id = reference.by_id;
    const Target target = resolver_.Resolve(reference, owner);
    // LakeLogic's foreign keys name other contracts.
    if (target.asset == nullptr && !owner.execution.native) {
      findings.Add(Dangling(reference.origin, "asset", reference.asset, contract_.assets, by_id));
    }
    if (target.asset == nullptr || target.asset->fields.empty()) return nullptr;
    const Field* last = target.path.empty() ? nullptr : target.path.back();
    if (target.path.size() == reference.path.size()) return last;
    findings.Add(Dangling(reference.origin, "property", reference.path[target.path.size()],
                          last == nullptr ? target.asset->fields : MembersOf(*last), by_id));
    return nullptr;
  }

  std::vector<const Field*> ResolveSide(const std::vector<Reference>& side, const Asset& owner) {
    std::vector<const Field*> fields;
    fields.reserve(side.size());
    for (const Reference& reference : side) fields.push_back(Resolve(reference, owner, findings_));
    return fields;
  }

  void CheckRelationship(const Relationship& relationship, const Asset& asset, const Field* owner) {
    std::vector<const Field*> from = ResolveSide(relationship.from, asset);
    const std::vector<const Field*> to = ResolveSide(relationship.to, asset);
    if (owner != nullptr) from.assign(to.size(), owner);
    if (from.empty() || to.empty()) return;
    if (from.size() != to.size()) {
      return findings_.Add(
          Problem(relationship.origin, codes::kRelationshipMismatch,
                  fmt::format("the relationship pairs {} columns with {}", from.size(), to.size()),
                  "list as many columns on one side as on the other"));
    }
    for (size_t i = 0; i < to.size(); ++i) {
      if (from[i] == nullptr || to[i] == nullptr || Family(*from[i]) == Family(*to[i])) continue;
      findings_.Add(AsWarning(
          Problem(relationship.to[i].origin, codes::kRelationshipMismatch,
                  fmt::format("\"{}\" ({}) points at \"{}\" ({})", from[i]->name,
                              Describe(from[i]->type), to[i]->name, Describe(to[i]->type)),
                  "give both the same type")));
    }
  }

  const Contract& contract_;
  Diagnostics& findings_;
  Resolver resolver_{contract_};
};

}  // namespace

void CheckReferences(const Contract& contract, Diagnostics& findings) {
  ReferenceChecker checker(contract, findings);
  for (const Asset& asset : contract.assets) checker.CheckAsset(asset);
  for (const ServiceLevel& level : contract.service_levels) {
    for (const std::string_view element : Split(level.element, ','))
      checker.CheckElement(Trim(element), level.origin);
  }
}

}  // namespace lakepact::contract::lint
