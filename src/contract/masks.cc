#include "contract/masks.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/labels.h"
#include "contract/storage_type.h"
#include "support/base/origin.h"

namespace lakepact::contract {
namespace {

// What the field's mask would break, or nothing. `identifies` is what needs distinct values.
std::string_view Broken(const Field& field, std::string_view identifies) {
  const bool is_text = field.type.kind == TypeKind::kString;
  if (!is_text && field.mask != Mask::kRedact && field.mask != Mask::kNullify) {
    return "its type, which is not text";
  }
  if (field.mask == Mask::kHash) return "";
  if (!identifies.empty()) return identifies;
  const bool gives_null = field.mask == Mask::kNullify || !is_text;
  return gives_null && !field.nullable ? "a required column, since it gives null" : "";
}

void Find(const Field& field, const std::string& name, std::string_view identifies,
          std::vector<MaskConflict>& conflicts) {
  if (field.mask == Mask::kNone) {
    for (int i = 0; i < std::ssize(field.type.children); ++i) {
      Find(field.type.children[i], name + ChildSuffix(field.type, i),
           field.type.kind == TypeKind::kMap && i == 0 ? "the map's keys" : "", conflicts);
    }
    return;
  }
  if (field.mask_cause == MaskCause::kUnknownLabel) return;
  const std::string_view broken = Broken(field, identifies);
  if (broken.empty()) return;
  std::string message = fmt::format("the mask \"{}\" on \"{}\" would break {}",
                                    kMaskNames[std::to_underlying(field.mask)], name, broken);
  conflicts.push_back(
      {name, field.type.kind == TypeKind::kString,
       field.mask_cause == MaskCause::kLabel && field.mask == Mask::kRedact,
       At(field.origin, {.code = codes::kMaskConflict, .message = std::move(message)})});
}

// The first field with each unknown label, and its name.
using Labelled = std::vector<std::pair<const Field*, std::string>>;

void FindUnknownLabels(const Field& field, const std::string& name, Labelled& found) {
  const auto has_same = [&](const auto& each) {
    return each.first->mask_label == field.mask_label;
  };
  if (field.mask == Mask::kNone) {
    for (int i = 0; i < std::ssize(field.type.children); ++i) {
      FindUnknownLabels(field.type.children[i], name + ChildSuffix(field.type, i), found);
    }
  } else if (field.mask_cause == MaskCause::kUnknownLabel &&
             std::ranges::none_of(found, has_same)) {
    found.emplace_back(&field, name);
  }
}

}  // namespace

void ReportUnknownLabels(const Asset& asset, Severity severity, Diagnostics& findings) {
  Labelled found;
  for (const Field& field : asset.fields) FindUnknownLabels(field, field.stored_name(), found);
  if (const std::optional<Literal>& label = asset.unplaced_label) {
    findings.Add(
        At(label->origin, {.code = codes::kUnknownLabel,
                           .severity = severity,
                           .message = fmt::format("\"{}\" is labelled \"{:.60}\", but none of its "
                                                  "columns is, so a run cannot tell which to mask",
                                                  asset.name, label->text),
                           .hint = "label the columns that hold such data; to store one in clear, "
                                   "give it the mask none"}));
  }
  for (const auto& [field, name] : found) {
    findings.Add(At(
        field->origin,
        {.code = codes::kUnknownLabel,
         .severity = severity,
         .message = fmt::format("the classification \"{}\" of \"{}\" is known neither as open nor "
                                "as protected, so a run cannot tell whether to mask it",
                                field->mask_label, name),
         .hint =
             fmt::format("give the contract the custom property {0} with the value "
                         "{{\"{1}\": \"protected\"}} or {{\"{1}\": \"open\"}}; in LakeLogic and "
                         "Data Package, {0} is a top-level key",
                         kLabelsSetting, field->mask_label)}));
  }
}

std::vector<MaskConflict> FindMaskConflicts(const Asset& asset) {
  std::vector<MaskConflict> conflicts;
  for (const Field& field : asset.fields) {
    const std::string& name = field.stored_name();
    std::string_view identifies;
    if (std::ranges::contains(asset.partition_by, name)) identifies = "the partitions";
    if (std::ranges::contains(asset.primary_key, name)) identifies = "the primary key";
    Find(field, name, identifies, conflicts);
  }
  return conflicts;
}

}  // namespace lakepact::contract
