#include "lake/views/iceberg/schemas.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/features.h"
#include "lakepact/diagnostic.h"
#include "schemas/paimon/types.h"

namespace lakepact::publish {
namespace {

using iceberg::TypeId;

/// The named field that a type belongs to.
struct Owner {
  std::string path;
  int id = 0;
};

[[noreturn]] void RefuseType(const Owner& owner, const DataType& type, std::string_view fix) {
  throw Error(codes::kUnsupported,
              fmt::format("column {:?} has the type {}, which Iceberg readers would misread",
                          owner.path, ToString(type)),
              fmt::format("{}, or set metadata.iceberg.storage=disabled", fix));
}

iceberg::Type ConvertPrimitive(const DataType& type, const Owner& owner) {
  if (IsText(type)) return {TypeId::kString};
  if (IsBytes(type)) return {TypeId::kBinary};
  if (IsTimestamp(type)) {
    // Paimon stores the other precisions as milliseconds or as INT96.
    if (type.precision < 4 || type.precision > 6) RefuseType(owner, type, "use precision 6");
    return {type.root == TypeRoot::kTimestamp ? TypeId::kTimestamp : TypeId::kTimestampTz};
  }
  switch (type.root) {
    case TypeRoot::kBoolean:
      return {TypeId::kBoolean};
    case TypeRoot::kTinyInt:
    case TypeRoot::kSmallInt:
    case TypeRoot::kInt:
      return {TypeId::kInt};
    case TypeRoot::kBigInt:
      return {TypeId::kLong};
    case TypeRoot::kFloat:
      return {TypeId::kFloat};
    case TypeRoot::kDouble:
      return {TypeId::kDouble};
    case TypeRoot::kDecimal:
      return iceberg::Type::Decimal(type.precision, type.scale);
    case TypeRoot::kDate:
      return {TypeId::kDate};
    default:
      RefuseType(owner, type, "store it as text");
  }
}

std::vector<iceberg::Field> ConvertFields(std::span<const DataField> fields,
                                          const std::string& prefix);

iceberg::Type Convert(const DataType& type, const Owner& owner, int depth) {
  if (!IsNested(type)) return ConvertPrimitive(type, owner);
  if (type.root == TypeRoot::kRow) {
    return iceberg::Type::Struct(ConvertFields(type.children, owner.path + "."));
  }
  const DataType& head = type.children.at(0).type;
  iceberg::Type first = Convert(head, owner, depth + 1);
  const int key_id = paimon::MapKeyId(owner.id, depth);
  const int element_id = paimon::ElementId(owner.id, depth);
  if (type.root == TypeRoot::kArray) {
    return iceberg::Type::List(element_id, std::move(first), !head.nullable);
  }
  if (type.root == TypeRoot::kMultiset) {
    return iceberg::Type::Map(key_id, std::move(first), element_id, {TypeId::kInt}, true);
  }
  const DataType& value = type.children.at(1).type;
  return iceberg::Type::Map(key_id, std::move(first), element_id, Convert(value, owner, depth + 1),
                            !value.nullable);
}

std::vector<iceberg::Field> ConvertFields(std::span<const DataField> fields,
                                          const std::string& prefix) {
  std::vector<iceberg::Field> converted;
  for (const DataField& field : fields) {
    converted.push_back({.id = field.id,
                         .name = field.name,
                         .type = Convert(field.type, {prefix + field.name, field.id}, 1),
                         .required = !field.type.nullable,
                         .doc = field.description});
  }
  return converted;
}

bool CanRead(const iceberg::Type& stored, const iceberg::Type& current) {
  if (!stored.is_nested()) return iceberg::IsPromotionAllowed(stored, current);
  return stored.id == current.id &&
         std::ranges::all_of(stored.fields, [&](const iceberg::Field& field) {
           const auto now = std::ranges::find(current.fields, field.id, &iceberg::Field::id);
           return now == current.fields.end() || CanRead(field.type, now->type);
         });
}

std::optional<iceberg::Field> TryConvert(const DataField& field) {
  try {
    return ToIcebergFields({&field, 1}).front();
  } catch (const Error& error) {
    if (error.code() != codes::kUnsupported) throw;
    return std::nullopt;
  }
}

}  // namespace

std::vector<iceberg::Field> ToIcebergFields(std::span<const DataField> fields) {
  std::vector<iceberg::Field> columns = ConvertFields(fields, "");
  try {
    return iceberg::Schema(std::move(columns)).columns();
  } catch (const Error& error) {
    throw Error(codes::kUnsupported,
                fmt::format("Iceberg readers would refuse the columns: {}", error.what()),
                "rename one of them, or set metadata.iceberg.storage=disabled");
  }
}

Schemas::Schemas(const paimon::Store& store, const paimon::TableSchema& latest) {
  const iceberg::Schema current(ToIcebergFields(latest.fields), static_cast<int>(latest.id));
  for (int64_t id = 0; id < latest.id; ++id) {
    Version& version = versions_.emplace_back(store.ReadSchema(id));
    std::vector<iceberg::Field> columns;
    for (const DataField& field : version.stored.fields) {
      std::optional<iceberg::Field> column = TryConvert(field);
      const iceberg::Field* now = current.FindField(field.id);
      if (now != nullptr && !(column && CanRead(column->type, now->type))) {
        version.conflict = fmt::format("column {:?} was {}, which Iceberg cannot read as {}",
                                       now->name, ToString(field.type), ToString(now->type));
      }
      const auto shredding = paimon::FindShredding(version.stored.options, field.name);
      if (now != nullptr && shredding) {
        version.conflict = fmt::format(
            "column {:?} is a shredded map ({}), which Iceberg cannot read", now->name, *shredding);
      }
      if (column) columns.push_back(*std::move(column));
    }
    version.published = iceberg::Schema(std::move(columns), static_cast<int>(id));
  }
  versions_.push_back({latest, current});

  int field_id = iceberg::kFirstPartitionFieldId;
  for (const DataField& field : paimon::PartitionFields(latest)) {
    spec_.fields.push_back({.source_id = field.id, .field_id = field_id++, .name = field.name});
  }
}

const paimon::TableSchema& Schemas::OfFile(int64_t schema_id) const {
  if (schema_id < 0 || std::cmp_greater_equal(schema_id, versions_.size())) {
    throw Error(codes::kCorrupt,
                fmt::format("a data file names the Paimon schema {}, which is missing", schema_id));
  }
  const Version& version = versions_[static_cast<size_t>(schema_id)];
  if (!version.conflict.empty()) {
    throw Error(codes::kUnsupported, "in some data files, " + version.conflict,
                "rewrite those files, with an overwrite or a full compaction");
  }
  return version.stored;
}

bool Schemas::all_readable() const {
  return std::ranges::all_of(versions_, [](const Version& each) { return each.conflict.empty(); });
}

void Schemas::Describe(iceberg::TableMetadata& metadata) const {
  metadata.schemas.clear();
  for (const Version& version : versions_) {
    metadata.schemas.push_back(version.published);
    metadata.last_column_id = std::max({metadata.last_column_id, version.stored.highest_field_id,
                                        version.published.highest_field_id()});
  }
  metadata.current_schema_id = current().schema_id();
  metadata.partition_specs = {spec_};
  metadata.default_spec_id = spec_.spec_id;
  metadata.last_partition_id =
      iceberg::kFirstPartitionFieldId - 1 + static_cast<int>(spec_.fields.size());
}

}  // namespace lakepact::publish
