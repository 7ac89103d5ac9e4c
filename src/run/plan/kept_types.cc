#include "run/plan/kept_types.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "check/cast/stored_field.h"
#include "check/masking/field_notes.h"
#include "contract/storage_type.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/evolution.h"
#include "run/pass/schema_policy.h"
#include "run/plan/recorded_masks.h"
#include "run/plan/strategy.h"
#include "schemas/paimon/column_list.h"
#include "sinks/files/file_store.h"
#include "support/base/origin.h"

namespace lakepact::app {
namespace {

using contract::Field;

bool HoldsImpliedType(const Field& field) {
  return field.type.is_implied || field.type.has_implied_zone ||
         std::ranges::any_of(field.type.children, HoldsImpliedType);
}

// `columns` is `name TYPE;` for each. Names are not quoted, so a match may be a longer name's
// start.
std::optional<paimon::DataType> FindColumn(const std::string& columns, const std::string& name) {
  const std::string list = ";" + columns;
  const std::string start = fmt::format(";{} ", name);
  for (size_t at = list.find(start); at != std::string::npos; at = list.find(start, at + 1)) {
    const size_t begin = at + start.size();
    try {
      return paimon::ParseColumnList("c " + list.substr(begin, list.find(';', begin) - begin))
          .front()
          .type;
    } catch (const Error& error) {
      if (error.code() != codes::kInvalidArgument) throw;
    }
  }
  return std::nullopt;
}

// For files, only the columns of `fields`.
std::optional<paimon::TableSchema> StoredSchema(FileSystem& fs, const sink::Destination& target,
                                                const std::vector<Field>& fields) {
  if (target.is_table()) return FindTable(fs, target.table);
  const std::optional<sink::LastFileRun> last = sink::ReadLastFileRun(target.path);
  if (!last) return std::nullopt;
  std::vector<paimon::DataField> columns;
  for (const Field& field : fields) {
    if (std::optional<paimon::DataType> type = FindColumn(last->columns, field.stored_name())) {
      columns.push_back({.name = field.stored_name(), .type = *std::move(type)});
    }
  }
  paimon::TableSchema schema;
  table::DefineColumns(std::move(columns), schema);
  return schema;
}

void TakeStoredType(const paimon::DataType& stored, contract::Type& type) {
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

Diagnostic Notice(const Field& field, const std::string& path, const paimon::DataType& stored) {
  const auto spell = [](paimon::DataType type) {
    type.nullable = true;
    return paimon::ToString(type);
  };
  return At(
      field.origin,
      {.code = codes::kTypeKept,
       .severity = Severity::kInfo,
       .message = fmt::format("\"{}\" stays {}, as it is stored; a new table would have {}", path,
                              spell(stored), spell(contract::ToStoredField(field).type)),
       .hint = "a value that the column cannot hold is quarantined; to store it, use a new table, "
               "or widen an INT or a FLOAT with `table alter --widen-column`"});
}

}  // namespace

void KeepStoredTypes(FileSystem& fs, contract::Asset& asset, const sink::Destination& target,
                     Diagnostics& findings) {
  if (std::ranges::none_of(asset.fields, HoldsImpliedType)) return;
  const std::optional<paimon::TableSchema> schema = StoredSchema(fs, target, asset.fields);
  std::optional<contract::Asset> completed = Completed(asset);
  if (!schema || !completed) return;
  pipeline::ApplyCastToString(*completed);
  const auto fixed = table::TypesThatCannotFollow(*schema, DefinitionOf(completed->fields));
  pipeline::VisitFields(asset.fields, [&](Field& field, const std::string& path) {
    const auto stored = fixed.find(path);
    if (stored != fixed.end() && contract::KeepsColumn(field, stored->second)) {
      findings.Add(Notice(field, path, stored->second));
      TakeStoredType(stored->second, field.type);
    }
    return true;
  });
}

}  // namespace lakepact::app
