#include "front/tables/mask_edits.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "check/cast/stored_field.h"
#include "check/masking/cipher.h"
#include "check/masking/mask_values.h"
#include "contract/personal_data.h"
#include "front/tables/mask_plan.h"
#include "front/tables/mask_salt.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/rows/conform.h"
#include "run/pass/output_rows.h"
#include "run/pass/quarantine.h"
#include "run/pass/shifted_values.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;
using pipeline::Cipher;
using Batch = upkeep::FileEdit::Rows;

// `transform` takes the row of a value that is not null.
template <typename Transform>
ArrayPtr MapRows(const arrow::Array& text, Transform transform) {
  arrow::StringBuilder builder;
  for (int64_t i = 0; i < text.length(); ++i) {
    columnar::Check(text.IsNull(i) ? builder.AppendNull() : builder.Append(transform(i)));
  }
  return columnar::Unwrap(builder.Finish());
}

// Gives each value that is encrypted, under the present key or the old one, its real text. If
// `encrypts`, it then encrypts all but those that are under the present key already.
ArrayPtr Recrypt(const FieldEdit& edit, const arrow::Array& text, bool encrypts) {
  std::optional<Cipher> present;
  std::optional<Cipher> old;
  if (encrypts || table::FindSecret(table::Secret::kKey)) {
    present.emplace(encrypts ? Cipher::Use::kEncrypt : Cipher::Use::kDecrypt);
  }
  if (const auto key = FindOldKey()) old.emplace(Cipher::Use::kDecrypt, *key, kOldKeyVariable);
  const columnar::ValueBytes values(text);
  return MapRows(text, [&](int64_t row) {
    std::string value(values[row]);
    if (edit.may_be_encrypted && Cipher::IsToken(value)) {
      if (old && old->Opens(value) && !(present && present->Opens(value))) {
        value = old->Decrypt(value);
      } else if (present && present->Opens(value)) {
        return encrypts ? value : present->Decrypt(value);
      } else if (edit.spares_foreign_tokens && (old || present)) {
        return value;
      } else {
        throw Error(codes::kCannotDecrypt,
                    fmt::format("\"{}\" holds a value that no key that is set decrypts", edit.path),
                    fmt::format("set the key that it was encrypted with in {}; or give such "
                                "values up, by purging their rows or with the mask redact",
                                kOldKeyVariable));
      }
    } else if (edit.spares_real_values) {
      return value;
    }
    return encrypts ? present->Encrypt(value) : value;
  });
}

// Whether the value is masked already. The text that `redact` leaves always counts, since its hash
// would look like that of a real value.
bool IsMasked(const FieldEdit& edit, std::string_view value) {
  if (value == pipeline::kRedacted) return true;
  if (!edit.may_be_masked) return false;
  if (edit.mask.strategy == "hash") return IsHash(value);
  return value.contains('*') || std::ranges::any_of(edit.formats, [&](const std::string& format) {
           return FitsFormat(value, format);
         });
}

ArrayPtr MaskText(const FieldEdit& edit, const ArrayPtr& text) {
  const std::string& strategy = edit.mask.strategy;
  if (strategy == "redact") return columnar::Plain(pipeline::Redact(*text));
  if (strategy == "encrypt") return Recrypt(edit, *text, /*encrypts=*/true);
  ArrayPtr real = edit.may_be_encrypted ? Recrypt(edit, *text, /*encrypts=*/false) : text;
  if (strategy == kNoMask) return real;
  const contract::Field field{
      .mask = strategy == "hash" ? contract::Mask::kHash : contract::Mask::kPartial,
      .mask_format = edit.mask.format.value_or("")};
  const columnar::Rows done =
      columnar::SelectBytes(*real, [&](std::string_view value) { return IsMasked(edit, value); });
  ArrayPtr masked = columnar::Plain(pipeline::MaskValues(field, columnar::WithNulls(real, done)));
  if (done.empty()) return masked;
  const columnar::ValueBytes before(*real);
  const columnar::ValueBytes after(*masked);
  return MapRows(*real,
                 [&](int64_t row) { return masked->IsNull(row) ? before[row] : after[row]; });
}

// These three return their argument if no value changes.
ArrayPtr MaskField(const FieldEdit& edit, const ArrayPtr& values) {
  if (values->null_count() == values->length()) return values;
  if (!edit.is_text && edit.mask.strategy == kNoMask) return values;
  if (!edit.is_text || edit.mask.strategy == "nullify") {
    return columnar::Nulls(values->type(), values->length());
  }
  const ArrayPtr text = columnar::Plain(values);
  const ArrayPtr masked = MaskText(edit, text);
  return masked->Equals(text) ? values : masked;
}

ArrayPtr MaskInside(const FieldEdit& edit, std::span<const int> steps, const ArrayPtr& values) {
  if (steps.empty()) return MaskField(edit, values);
  columnar::NestedParts parts = columnar::Split(values);
  ArrayPtr& child = parts.children[steps.front()];
  const ArrayPtr masked = MaskInside(edit, steps.subspan(1), child);
  if (masked == child) return values;
  child = masked;
  return columnar::Assemble(values->type(), parts);
}

ArrayPtr MaskColumn(const std::vector<FieldEdit>& edits, ArrayPtr values) {
  for (const FieldEdit& edit : edits) values = MaskInside(edit, edit.steps, values);
  return values;
}

// By top-level column of `written`, for values that are no newer than the schema `as_of`.
std::map<int, std::vector<FieldEdit>> PlanEdits(const paimon::TableSchema& masking,
                                                const PastMasks& past,
                                                const paimon::TableSchema& written, int64_t as_of) {
  const table::StoredMasks planned = PlannedMasks(masking);
  const table::StoredMasks recorded = table::MasksOf(masking);
  std::set<std::string> unmasked;
  for (const FieldPlace& place : ListPlaces(masking)) {
    if (!recorded.contains(place.path)) unmasked.insert(place.id);
  }
  std::map<int, std::vector<FieldEdit>> edits;
  for (const FieldPlace& place : ListPlaces(written)) {
    const auto mask = planned.find(place.id);
    if (mask == planned.end()) continue;
    std::set<std::string> earlier = past.StrategiesOf(place.id, as_of);
    if (!mask->second.binds) earlier.insert(mask->second.strategy);
    std::set<std::string> formats = past.FormatsOf(place.id);
    formats.insert(mask->second.format.value_or(""));
    edits[place.steps.front()].push_back({.path = place.path,
                                          .steps = {place.steps.begin() + 1, place.steps.end()},
                                          .mask = mask->second,
                                          .is_text = IsText(*place.type),
                                          .may_be_masked = earlier.contains(mask->second.strategy),
                                          .may_be_encrypted = earlier.contains("encrypt"),
                                          .formats = std::move(formats),
                                          .spares_real_values = unmasked.contains(place.id)});
  }
  return edits;
}

Batch WithColumn(const Batch& rows, int column, const ArrayPtr& values) {
  return columnar::Unwrap(rows->SetColumn(column, rows->schema()->field(column), values));
}

// The rows of a quarantine that failed a rule with `part` in its quoted name.
columnar::Rows Failing(const arrow::Array& errors, const std::string& part) {
  return columnar::SelectBytes(errors,
                               [&](std::string_view rules) { return rules.contains(part); });
}

columnar::Rows FailingIn(const arrow::Array& errors, const std::string& column) {
  return Failing(errors, fmt::format("\"{}.", column));
}

// Redacts the cells of an unmasked column into which a missing or a spare separator may have moved
// a masked column's value. That is possible where this column fails a rule, and in the `disturbed`
// rows, where a masked column fails one or is empty.
ArrayPtr WithoutShifted(const std::string& name, const ArrayPtr& text, const arrow::Array& errors,
                        const columnar::Rows& disturbed) {
  const columnar::Rows failed = FailingIn(errors, name);
  const bool expects_personal = contract::NamesPersonalData(name);
  const columnar::ValueBytes values(*text);
  return MapRows(*text, [&](int64_t row) {
    const bool fails = std::ranges::binary_search(failed, row);
    const bool is_disturbed = std::ranges::binary_search(disturbed, row);
    const bool is_suspect = expects_personal ? fails && is_disturbed : fails || is_disturbed;
    return is_suspect && pipeline::MentionsPersonalData(values[row]) ? pipeline::kRedacted
                                                                     : values[row];
  });
}

}  // namespace

bool FitsFormat(std::string_view value, std::string_view format) {
  if (format.empty()) return value.empty();
  const size_t end = format.front() == '{' ? format.find('}') : std::string_view::npos;
  const std::string_view name = end == std::string_view::npos ? "" : format.substr(1, end - 1);
  const bool is_counted = (name.starts_with("first") && name.size() == 6) ||
                          (name.starts_with("last") && name.size() == 5);
  if (name != "domain" && !(is_counted && name.back() >= '1' && name.back() <= '9')) {
    return value.starts_with(format.front()) && FitsFormat(value.substr(1), format.substr(1));
  }
  const size_t most = is_counted ? static_cast<size_t>(name.back() - '0') : value.size();
  for (size_t taken = 0; !FitsFormat(value, format.substr(end + 1)); ++taken) {
    if (taken == most || value.empty() || (!is_counted && value.front() == '@')) return false;
    do {
      value.remove_prefix(1);
    } while (!value.empty() && (value.front() & 0xC0) == 0x80);
  }
  return true;
}

upkeep::FileEdit EditOfTable(const paimon::TableSchema& masking, const PastMasks& past,
                             const paimon::TableSchema& written, const std::string& name) {
  auto edits = PlanEdits(masking, past, written, written.id);
  std::vector<int> columns(std::from_range, std::views::keys(edits));
  auto apply = [edits = std::move(edits), written, name](const Batch& rows) {
    Batch result = rows;
    for (const auto& [column, of_column] : edits) {
      const DataField& field = written.fields[column];
      const int index = rows->schema()->GetFieldIndex(field.name);
      const ArrayPtr values = rows->column(index);
      const ArrayPtr masked = MaskColumn(of_column, values);
      if (masked == values) continue;
      if (!WhyFixed(written, field.name).empty()) RefuseFixed(written, field.name, name);
      result =
          WithColumn(result, index,
                     arrow::MakeArray(table::DropHiddenNulls(masked->data(), /*nullable=*/true)));
    }
    return result;
  };
  return {std::move(columns), std::move(apply)};
}

QuarantineEdit::QuarantineEdit(const paimon::TableSchema& masking, const PastMasks& past,
                               bool may_be_done) {
  // The newest definition of each column, under its former names too.
  std::map<int, std::pair<const DataField*, std::vector<FieldEdit>>> by_id;
  for (const paimon::TableSchema& schema : std::views::reverse(past.schemas())) {
    auto edits = PlanEdits(masking, past, schema, masking.id);
    for (int i = 0; i < std::ssize(schema.fields); ++i) {
      const DataField& named = schema.fields[i];
      const auto& [field, of_field] = by_id.try_emplace(named.id, &named, edits[i]).first->second;
      const auto [column, is_new] = columns_.try_emplace(pipeline::QuarantineName(named.name));
      if (!is_new || of_field.empty()) continue;
      column->second.edits = of_field;
      for (FieldEdit& edit : column->second.edits) {
        edit.may_be_masked |= may_be_done;
        edit.may_be_encrypted |= may_be_done && edit.mask.strategy == "encrypt";
        // Another table may have put rows here, under its own key.
        edit.spares_foreign_tokens = true;
      }
      if (IsText(field->type)) continue;
      column->second.renamed.emplace(field->type, past.schemas());
      Diagnostics unused;
      column->second.caster.emplace(fields_.emplace_back(cast::CastField(*field)), unused);
    }
  }
}

Batch QuarantineEdit::Apply(const Batch& rows,
                            const std::map<std::string, std::string>& renamed) const {
  const ArrayPtr rules = rows->GetColumnByName("_errors");
  const ArrayPtr errors =
      rules ? columnar::ToText(rules) : columnar::Nulls(arrow::utf8(), rows->num_rows());
  // Such a record's text lies whole in one column.
  const columnar::Rows malformed = Failing(*errors, ".wellFormed");
  std::map<int, const Column*> masked;
  columnar::Rows disturbed;
  for (int i = 0; i < rows->num_columns(); ++i) {
    const std::string& name = rows->column_name(i);
    const auto other = renamed.find(name);
    const auto found = columns_.find(other == renamed.end() ? name : other->second);
    if (found == columns_.end() || found->second.edits.empty()) continue;
    masked[i] = &found->second;
    disturbed = columnar::Union(
        disturbed, columnar::Union(columnar::NullRows(*rows->column(i)), FailingIn(*errors, name)));
  }
  const std::vector<DataField> own = pipeline::QuarantineFields({});
  Batch result = rows;
  for (int i = 0; i < rows->num_columns(); ++i) {
    const std::string& name = rows->column_name(i);
    if (FindField(own, name)) continue;
    const ArrayPtr before = columnar::Plain(rows->column(i));
    if (before->type_id() != arrow::Type::STRING) continue;
    ArrayPtr text = columnar::WithNulls(before, malformed);
    if (const auto found = masked.find(i); found != masked.end()) {
      const Column& column = *found->second;
      if (column.renamed && column.renamed->any()) {
        const columnar::ValueBytes cells(*text);
        text = MapRows(*text, [&](int64_t row) { return column.renamed->Apply(cells[row]); });
      }
      if (column.caster) text = column.caster->Cast(text).values;
      text = columnar::ToValidText(columnar::WithBytesSpelled(MaskColumn(column.edits, text)));
    } else {
      text = WithoutShifted(name, text, *errors, disturbed);
    }
    if (!text->Equals(before)) result = WithColumn(result, i, text);
  }
  return result;
}

upkeep::FileEdit QuarantineEdit::For(const paimon::TableSchema& written,
                                     const paimon::TableSchema& newest) const {
  std::map<std::string, std::string> renamed;
  for (const DataField& field : written.fields) {
    const auto now = std::ranges::find(newest.fields, field.id, &DataField::id);
    if (now != newest.fields.end()) renamed[field.name] = now->name;
  }
  std::vector<int> columns(written.fields.size());
  std::ranges::iota(columns, 0);
  return {std::move(columns),
          [this, renamed = std::move(renamed)](const Batch& rows) { return Apply(rows, renamed); }};
}

}  // namespace lakepact::app
