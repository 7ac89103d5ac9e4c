#include "check/masking/input_masks.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/masking/field_notes.h"
#include "check/masking/masks_through_steps.h"
#include "contract/masks.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

using contract::Field;
using contract::Mask;

// Whether the mask's result depends on the value. Applied to a value that is masked already, it
// would give what looks like the result for a real one.
bool KeepsSomething(Mask mask) { return mask >= Mask::kHash; }

std::string DescribeMask(std::string_view strategy, std::string_view format) {
  return format.empty() ? std::string(strategy) : fmt::format("{} as \"{}\"", strategy, format);
}

std::string DescribeMask(const Field& field) {
  return DescribeMask(contract::kMaskNames[std::to_underlying(field.mask)],
                      field.mask == Mask::kPartial ? field.mask_format : "");
}

bool IsSame(const Field& field, const table::StoredMask& mask) {
  return field.mask == StrategyOf(mask) &&
         (field.mask != Mask::kPartial || !mask.format || mask.format == field.mask_format);
}

void RefuseOther(const Field& field, const std::string& path, const table::StoredMask& mask,
                 Diagnostics& findings) {
  findings.Add(At(
      field.origin,
      {.code = codes::kMaskConflict,
       .message = fmt::format("\"{}\" comes masked by {}, so the mask {} would not see its real "
                              "values",
                              path, DescribeMask(mask.strategy, mask.format.value_or("")),
                              DescribeMask(field)),
       .hint = fmt::format("give it the source's mask, as with --mask {}={}, or load it from the "
                           "real values",
                           path, mask.strategy)}));
}

void RefuseComputed(const Field& field, const std::string& path, const std::string& origin,
                    Diagnostics& findings) {
  findings.Add(
      At(field.origin,
         {.code = codes::kMaskConflict,
          .message = fmt::format("a transformation may compute \"{}\" from \"{}\", which comes "
                                 "masked, so the mask {} would not see real values",
                                 path, origin, DescribeMask(field)),
          .hint = fmt::format("pass the column on unchanged, load it from the real values, or pass "
                              "--mask {}=none to store what the step gives",
                              path)}));
}

}  // namespace

table::StoredMasks TakeInputMasks(contract::Asset& asset, const InputMasks& input,
                                  Diagnostics& findings) {
  table::StoredMasks held;
  const MaskedColumns columns = FollowSteps(asset, input, findings);
  if (columns.empty()) return held;
  MaskedColumn column;
  size_t name_size = 0;
  VisitFields(asset.fields, [&](Field& field, const std::string& path) {
    if (path == field.stored_name()) {
      column = columns.Find(path);
      name_size = path.size();
    }
    const auto found = column.masks.find(AsciiLower(path.substr(name_size)));
    if (!column.computed_from.empty() && KeepsSomething(field.mask) && !field.already_masked) {
      RefuseComputed(field, path, column.computed_from, findings);
    } else if (found != column.masks.end()) {
      const table::StoredMask& mask = held[path] = found->second;
      if (IsSame(field, mask) || (field.mask == Mask::kNone && mask.strategy == "hash")) {
        field.already_masked = true;
      } else if (field.mask != Mask::kNone && (mask.binds || KeepsSomething(field.mask))) {
        RefuseOther(field, path, mask, findings);
      }
    }
    return field.mask == Mask::kNone && found == column.masks.end();
  });
  return held;
}

std::map<std::string, Mask> MasksHidingRules(const std::vector<Field>& fields,
                                             const table::StoredMasks& held, bool stores_rows) {
  std::map<std::string, Mask> hiding;
  std::vector<Field> visited = fields;
  VisitFields(visited, [&](const Field& field, const std::string& path) {
    const bool is_masked = field.mask != Mask::kNone;
    if (const auto found = held.find(path); found != held.end()) {
      if (is_masked || (!stores_rows && found->second.binds)) {
        hiding[path] = StrategyOf(found->second);
      }
    } else if (is_masked && field.already_masked) {
      hiding[path] = field.mask;
    }
    return true;
  });
  return hiding;
}

}  // namespace lakepact::pipeline
