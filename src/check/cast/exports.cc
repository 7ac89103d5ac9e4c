#include "check/cast/exports.h"

#include <algorithm>

#include "check/cast/bytes.h"
#include "check/cast/changed_text.h"
#include "check/cast/literals.h"
#include "check/cast/spelling.h"
#include "contract/storage_type.h"
#include "support/base/text.h"
#include "support/columnar/to_text.h"
#include "support/columnar/uuids.h"

namespace lakepact::cast {
namespace {

using columnar::ArrayPtr;
using contract::System;
using contract::TypeKind;

// Only PostgreSQL calls its type `bytea`, but many systems have a `blob`.
ByteSpelling ByteSpellingOf(const contract::Field& field) {
  const System exporter = field.spelling.exporter;
  const std::string name = AsciiLower(field.physical_type);
  if (exporter == System::kDuckDb || (exporter == System::kNone && name.starts_with("blob"))) {
    return ByteSpelling::kDuckDb;
  }
  const bool is_postgres = exporter == System::kPostgres || name.starts_with("bytea");
  return is_postgres ? ByteSpelling::kPostgres : ByteSpelling::kUnknown;
}

}  // namespace

void NoteExporter(System system, std::vector<contract::Field>& fields) {
  for (contract::Field& field : fields) {
    field.spelling.exporter = system;
    NoteExporter(system, field.type.children);
  }
}

ArrayPtr SettleExported(const ArrayPtr& raw, const contract::Field& field) {
  const bool is_binary = field.type.kind == TypeKind::kBinary;
  if (columnar::IsUuid(*raw->type())) {
    return is_binary ? columnar::Plain(raw) : columnar::ToText(raw);
  }
  if (!is_binary || field.spelling.form != contract::ValueForm::kPlain || !IsText(*raw->type())) {
    return raw;
  }
  return SettleBytes(columnar::Plain(raw), ByteSpellingOf(field));
}

ArrayPtr RespellExported(const ArrayPtr& raw, const columnar::Rows& failed,
                         const contract::Field& field) {
  if (failed.empty() || !IsText(*raw->type())) return nullptr;
  // Only an export of PostgreSQL or DuckDB may have a year of five digits. In any other file that
  // is far more likely a typing mistake.
  const System exporter = field.spelling.exporter;
  const bool has_long_years = exporter == System::kPostgres || exporter == System::kDuckDb;
  return ChangeText(columnar::Plain(raw), failed, [&](std::string_view text) {
    if (!field.type.children.empty()) return LiteralAsJson(text, field);
    if (has_long_years && IsTemporal(field.type)) return WithSignedYear(text);
    return MoneyAsNumber(text, field.physical_type);
  });
}

bool HoldsBytes(const contract::Field& field) {
  return field.type.kind == TypeKind::kBinary ||
         std::ranges::any_of(field.type.children, HoldsBytes);
}

}  // namespace lakepact::cast
