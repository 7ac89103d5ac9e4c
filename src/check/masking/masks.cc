#include "check/masking/masks.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/masks.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

using contract::Field;
using contract::kMaskNames;
using contract::Mask;

using NamedFields = std::vector<std::pair<std::string, Field*>>;

void Collect(Field& field, const std::string& name, NamedFields& fields) {
  fields.emplace_back(name, &field);
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    Collect(field.type.children[i], name + contract::ChildSuffix(field.type, i), fields);
  }
}

Field& FindField(const NamedFields& fields, const std::string& name) {
  std::vector<std::string_view> names;
  for (const auto& [path, field] : fields) {
    if (path == name) return *field;
    names.push_back(path);
  }
  throw Error(codes::kInvalidArgument,
              fmt::format("--mask names \"{}\", which is not a column", name),
              SuggestOneOf(name, names));
}

void ClearMasks(Field& field) {
  field.mask = Mask::kNone;
  field.mask_cause = contract::MaskCause::kNamed;
  std::ranges::for_each(field.type.children, ClearMasks);
}

}  // namespace

void OverrideMasks(contract::Asset& asset, const std::map<std::string, std::string>& overrides) {
  NamedFields fields;
  for (Field& field : asset.fields) Collect(field, field.stored_name(), fields);
  // In the map's order, a parent comes before its children.
  for (const auto& [name, strategy] : overrides) {
    const std::span<const std::string_view> names = kMaskNames;
    const auto found = std::ranges::find(names, strategy);
    if (found == names.end()) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("\"{}\" is not a masking strategy", strategy),
                  SuggestOneOf(strategy, names));
    }
    Field& field = FindField(fields, name);
    ClearMasks(field);
    field.mask = static_cast<Mask>(found - names.begin());
  }
}

std::vector<AppliedMask> ListMasks(const std::vector<cast::FieldRef>& fields) {
  std::vector<AppliedMask> masks;
  for (const cast::FieldRef& ref : fields) {
    if (ref.field().mask == Mask::kNone) {
      masks.append_range(ListMasks(ref.Children()));
    } else {
      masks.push_back({ref.name, std::string(kMaskNames[static_cast<size_t>(ref.field().mask)])});
    }
  }
  return masks;
}

bool HoldsAMask(const contract::Field& field) {
  return field.mask != Mask::kNone || std::ranges::any_of(field.type.children, HoldsAMask);
}

bool IsOpenOnRequest(const contract::Field& field) {
  return field.mask_cause == contract::MaskCause::kNamed && !HoldsAMask(field);
}

void CheckMasks(const contract::Asset& asset, Diagnostics& findings) {
  contract::ReportUnknownLabels(asset, Severity::kError, findings);
  for (const contract::MaskConflict& conflict : contract::FindMaskConflicts(asset)) {
    std::string hint = fmt::format("pass --mask {}=none to store the real value", conflict.name);
    if (conflict.can_hash) {
      hint += fmt::format(", or --mask {}=hash to keep values distinct", conflict.name);
    }
    Diagnostic finding = conflict.finding;
    finding.hint = std::move(hint);
    findings.Add(std::move(finding));
  }
}

}  // namespace lakepact::pipeline
