#include "run/pass/schema_policy.h"

#include <algorithm>

#include "run/pass/columns.h"

namespace lakepact::pipeline {

using contract::Mask;
using contract::SchemaPolicy;

void ApplyCastToString(contract::Asset& asset) {
  if (!asset.execution.server || !asset.execution.server->cast_to_string) return;
  for (contract::Field& field : asset.fields) {
    if (field.type.kind == contract::TypeKind::kString) continue;
    if (field.mask == Mask::kNone && HoldsAMask(field)) field.mask = Mask::kRedact;
    field.type = {};
    field.constraints.format.reset();
  }
}

void ApplySchemaPolicy(const SchemaPolicy& policy, const Diagnostics& differences,
                       Diagnostics& findings) {
  for (Diagnostic finding : differences.all()) {
    if (finding.code == codes::kUnknownColumn) {
      if (policy.unknown_fields == SchemaPolicy::UnknownFields::kDrop) continue;
      if (policy.unknown_fields == SchemaPolicy::UnknownFields::kQuarantine) {
        finding.hint =
            "rows with a value in it are quarantined; add it to the contract to keep them";
      }
    } else if (policy.evolution == SchemaPolicy::Evolution::kStrict &&
               finding.code == codes::kMissingColumn && finding.severity != Severity::kError) {
      finding.severity = Severity::kError;
      finding.hint = "schema_policy.evolution is strict, so the data must have every column";
    }
    findings.Add(std::move(finding));
  }
}

}  // namespace lakepact::pipeline
