#include "run/plan/remembered.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "check/cast/stored_field.h"
#include "check/masking/field_notes.h"
#include "check/masking/masks.h"
#include "contract/masks.h"
#include "contract/storage_type.h"
#include "lake/write/commit.h"
#include "run/pass/schema_policy.h"
#include "support/base/origin.h"

namespace lakepact::app {
namespace {

using contract::Field;

// Nullopt if the job will find fault with the asset's types.
std::optional<contract::Asset> WithCompleteShapes(contract::Asset asset) {
  Diagnostics said_by_the_job;
  for (Field& field : asset.fields) contract::CompleteShape(field, said_by_the_job);
  if (said_by_the_job.has_errors()) return std::nullopt;
  return asset;
}

// The fields as a job will store them, or nullopt in the same case.
std::optional<std::vector<Field>> FieldsToStore(const contract::Asset& asset) {
  std::optional<contract::Asset> completed = WithCompleteShapes(asset);
  if (!completed) return std::nullopt;
  pipeline::ApplyCastToString(*completed);
  return std::move(completed->fields);
}

bool HoldsImpliedType(const Field& field) {
  return field.type.is_implied || field.type.has_implied_zone ||
         std::ranges::any_of(field.type.children, HoldsImpliedType);
}

void TakeStoredType(const DataType& stored, contract::Type& type) {
  contract::Type kept = cast::CastField({.type = stored}).type;
  kept.is_exact = kept.kind == contract::TypeKind::kFloat;
  if (kept.kind == contract::TypeKind::kTimestamp && type.kind == kept.kind) {
    kept.precision = type.precision;
  }
  kept.default_timezone = std::move(type.default_timezone);
  kept.epoch = type.epoch;
  kept.rounding = type.rounding;
  type = std::move(kept);
}

std::string Spell(DataType type) {
  type.nullable = true;
  return ToString(type);
}

// All numbers are of one kind, since the cast of each value shows whether it fits.
contract::TypeKind KindOfValues(const DataType& type) {
  using enum contract::TypeKind;
  const contract::TypeKind kind = cast::CastField({.type = type}).type.kind;
  return kind == kInteger || kind == kFloat ? kDecimal : kind;
}

Diagnostic Notice(const Field& field, const std::string& path, const DataType& stored) {
  return At(
      field.origin,
      {.code = codes::kTypeKept,
       .severity = Severity::kInfo,
       .message = fmt::format("\"{}\" stays {}, as it is stored; a new table would have {}", path,
                              Spell(stored), Spell(contract::ToStoredField(field).type)),
       .hint = "a value that the column cannot hold is quarantined; to store it, use a new table, "
               "or widen an INT or a FLOAT with `table alter --widen-column`"});
}

}  // namespace

void KeepStoredTypes(contract::Asset& asset, const sink::StoredTarget& target,
                     Diagnostics& findings) {
  if (!target.memory().exists || std::ranges::none_of(asset.fields, HoldsImpliedType)) return;
  const std::optional<std::vector<Field>> fields = FieldsToStore(asset);
  if (!fields) return;
  const std::map<std::string, DataType> fixed = target.FixedTypes(*fields);
  pipeline::VisitFields(asset.fields, [&](Field& field, const std::string& path) {
    const auto stored = fixed.find(path);
    if (stored != fixed.end() && contract::KeepsColumn(field, stored->second)) {
      findings.Add(Notice(field, path, stored->second));
      TakeStoredType(stored->second, field.type);
    }
    return true;
  });
}

void SettleMasks(contract::Asset& asset, const std::map<std::string, std::string>& overrides,
                 const sink::StoredTarget* target) {
  if (!overrides.empty()) {
    std::optional<contract::Asset> completed = WithCompleteShapes(asset);
    if (!completed) return;
    pipeline::OverrideMasks(*completed, overrides);
    pipeline::CopyMasks(completed->fields, asset.fields);
  }
  if (target == nullptr || target->memory().BindingMasks().empty()) return;
  if (const std::optional<std::vector<Field>> fields = FieldsToStore(asset)) {
    pipeline::AddMasks(asset.fields, target->MasksFor(*fields));
  }
}

void RequireStoredMasks(const contract::Asset& asset, const sink::StoredTarget& target,
                        Diagnostics& findings) {
  if (std::ranges::none_of(asset.fields, pipeline::HoldsAMask)) return;
  const std::optional<std::vector<Field>> fields = FieldsToStore(asset);
  if (!fields) return;
  try {
    target.RequireMasks(*fields);
  } catch (const Error& error) {
    if (error.code() != codes::kSchemaMismatch) throw;
    findings.Add(error.diagnostic());
  }
}

void RequireStoredKinds(const contract::Asset& asset, const sink::StoredTarget& target,
                        Diagnostics& findings) {
  std::optional<std::vector<Field>> fields = FieldsToStore(asset);
  if (!fields) return;
  const std::map<std::string, DataType> fixed = target.FixedTypes(*fields);
  pipeline::VisitFields(*fields, [&](const Field& field, const std::string& path) {
    const auto stored = fixed.find(path);
    const DataType declared = contract::ToStoredField(field).type;
    if (stored == fixed.end() || KindOfValues(stored->second) == KindOfValues(declared))
      return true;
    findings.Add(
        At(field.origin,
           {.code = codes::kSchemaMismatch,
            .message = fmt::format("the table holds \"{}\" as {}, and the contract says {}", path,
                                   Spell(stored->second), Spell(declared)),
            .hint = "correct the contract's type, or load the rows into a new table"}));
    return false;
  });
}

}  // namespace lakepact::app
