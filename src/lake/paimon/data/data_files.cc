#include "lake/paimon/data/data_files.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "lake/paimon/data/type_change.h"
#include "lake/paimon/features.h"
#include "lake/paimon/stats.h"
#include "lake/rows/file_schema.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

using datafile::FieldName;

formats::Format FormatOf(std::string_view file_name) {
  const std::string extension = AsciiLower(file_name.substr(file_name.rfind('.') + 1));
  if (extension == "parquet") return formats::Format::kParquet;
  if (extension == "orc") return formats::Format::kOrc;
  if (extension == "avro") return formats::Format::kAvro;
  throw Error(
      codes::kUnsupported,
      fmt::format("cannot read {}: the file format {} is not supported", file_name, extension),
      "lakepact reads Parquet, ORC and Avro");
}

std::vector<FieldName> NamesIn(const DataType& type) {
  std::vector<FieldName> names;
  for (const DataField& child : type.children) {
    FieldName entry{.children = NamesIn(child.type)};
    if (type.root == TypeRoot::kRow) {
      entry.id = child.id;
      entry.names = {child.name};
    } else if (type.root == TypeRoot::kArray) {
      entry.names = {"element"};
    } else {
      entry.names = {names.empty() ? "key" : "value"};
    }
    names.push_back(std::move(entry));
  }
  return names;
}

// A file may hold each key column twice: as `_KEY_name` and under its own name. The copy that comes
// first in the file is read, since its encoding decodes several times faster.
std::vector<FieldName> NamesWithKeyCopies(const DataType& row, const TableSchema& schema) {
  std::vector<FieldName> names = NamesIn(row);
  for (FieldName& column : names) {
    if (!std::ranges::contains(schema.primary_keys, column.names.front())) continue;
    column.names.push_back("_KEY_" + column.names.front());
  }
  return names;
}

// Puts the type that a file has in the place of each wanted one which takes a cast. Returns whether
// there was any.
bool UndoCasts(DataType& wanted, const DataType& stored, std::string_view name,
               std::string_view path) {
  if (!IsNested(wanted) || wanted.root != stored.root) {
    const TypeChange change = ClassifyChange(stored, wanted);
    if (change == TypeChange::kUnsupported) {
      throw Error(codes::kUnsupported,
                  fmt::format("cannot read {}: the change of \"{}\" from {} to {} is not supported",
                              path, name, ToString(stored), ToString(wanted)),
                  "rewrite the table's files with the engine that changed the type");
    }
    if (change == TypeChange::kCast) wanted = stored;
    return change == TypeChange::kCast;
  }
  const bool by_id = wanted.root == TypeRoot::kRow;
  bool any = false;
  for (size_t i = 0; i < wanted.children.size(); ++i) {
    DataField& child = wanted.children[i];
    const auto source = by_id ? std::ranges::find(stored.children, child.id, &DataField::id)
                              : stored.children.begin() + static_cast<ptrdiff_t>(i);
    if (source == stored.children.end()) continue;
    any |= UndoCasts(child.type, source->type, by_id ? child.name : name, path);
  }
  return any;
}

// Goes by the options that the file was written under, which may since have changed.
void RefuseShreddedMaps(const TableSchema& written, const std::vector<DataField>& wanted,
                        std::string_view path) {
  for (const DataField& field : written.fields) {
    if (field.type.root != TypeRoot::kMap) continue;
    const std::optional<std::string> key = FindShredding(written.options, field.name);
    if (!key || !std::ranges::contains(wanted, field.id, &DataField::id)) continue;
    throw Error(codes::kUnsupported,
                fmt::format("cannot read {}: a shredded map ({}={}) is not supported", path, *key,
                            written.options.at(*key)),
                "select the other columns, or read it with Java Paimon");
  }
}

// Null if a value does not fit.
columnar::ArrayPtr CastValues(const columnar::ArrayPtr& array, const columnar::TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  if (type->num_fields() > 0) {
    columnar::NestedParts parts = columnar::Split(array);
    const arrow::DataType& parent =
        type->id() == arrow::Type::MAP ? *type->field(0)->type() : *type;
    for (int i = 0; i < parent.num_fields(); ++i) {
      parts.children[i] = CastValues(parts.children[i], parent.field(i)->type());
      if (!parts.children[i]) return nullptr;
    }
    return columnar::Assemble(type, parts);
  }
  if (type->id() == arrow::Type::STRING || array->type_id() == arrow::Type::DECIMAL128) {
    return columnar::TryCast(array, type);
  }
  // Arrow would judge an integer by its type's range, and refuse to round it to a float.
  return columnar::TryCast(columnar::TryCast(array, arrow::decimal128(19, 0)), type);
}

class CastStream final : public datafile::BatchStream {
 public:
  CastStream(std::unique_ptr<BatchStream> source, std::string path,
             std::shared_ptr<arrow::Schema> schema)
      : source_(std::move(source)), path_(std::move(path)), schema_(std::move(schema)) {}

  std::optional<datafile::Batch> Next() override {
    std::optional<datafile::Batch> batch = source_->Next();
    if (!batch) return batch;
    arrow::ArrayVector columns;
    for (int i = 0; i < schema_->num_fields(); ++i) {
      columns.push_back(CastValues(batch->rows->column(i), schema_->field(i)->type()));
      if (columns.back()) continue;
      throw Error(
          codes::kUnsupported,
          fmt::format("cannot read {}: a value of \"{}\" does not fit the column's new type", path_,
                      schema_->field(i)->name()));
    }
    batch->rows = arrow::RecordBatch::Make(schema_, batch->rows->num_rows(), std::move(columns));
    return batch;
  }

 private:
  std::unique_ptr<BatchStream> source_;
  std::string path_;
  std::shared_ptr<arrow::Schema> schema_;
};

// A bound of a column of type `from`, as one of type `to`; null if that is unknown.
Datum ConvertBound(const Datum& bound, const DataType& from, const DataType& to) {
  const TypeChange change = ClassifyChange(from, to);
  if (change == TypeChange::kNone) return bound;
  const auto* const narrow = std::get_if<int32_t>(&bound);
  if (change != TypeChange::kPromotion || to.root != TypeRoot::kBigInt || narrow == nullptr)
    return {};
  return int64_t{*narrow};
}

ValueRange StatsRange(const ColumnStats& stats, const DataFileMeta& file, const DataType& from,
                      const DataType& to) {
  ValueRange range;
  if (IsNested(from) || ClassifyChange(from, to) == TypeChange::kUnsupported) return range;
  if (stats.null_count) {
    range.may_have_null = *stats.null_count != 0;
    range.may_have_value = range.may_have_nan = *stats.null_count != file.row_count;
  }
  // ORC's bounds, which Java copies, can lack the digits below a millisecond.
  if (IsTimestamp(from) && FormatOf(file.file_name) == formats::Format::kOrc) return range;
  range.lower = ConvertBound(stats.min, from, to);
  range.upper = ConvertBound(stats.max, from, to);
  return range;
}

}  // namespace

DataField SequenceNumberField() {
  return {.id = 2147483646,
          .name = "_SEQUENCE_NUMBER",
          .type = {.root = TypeRoot::kBigInt, .nullable = false}};
}

DataField ValueKindField() {
  return {.id = 2147483645,
          .name = "_VALUE_KIND",
          .type = {.root = TypeRoot::kTinyInt, .nullable = false}};
}

FileReader::FileReader(datafile::Reader reader, std::string path,
                       std::shared_ptr<arrow::Schema> cast_to)
    : reader_(std::move(reader)), path_(std::move(path)), cast_to_(std::move(cast_to)) {}

std::unique_ptr<datafile::BatchStream> FileReader::ReadGroup(size_t index) const {
  return Cast(reader_.ReadGroup(index));
}

std::unique_ptr<datafile::BatchStream> FileReader::ReadAll() const {
  return Cast(reader_.ReadAll());
}

std::unique_ptr<datafile::BatchStream> FileReader::Cast(
    std::unique_ptr<datafile::BatchStream> stream) const {
  if (!cast_to_) return stream;
  return std::make_unique<CastStream>(std::move(stream), path_, cast_to_);
}

struct DataFiles::State {
  State(Store table_store, TableSchema table_schema)
      : store(std::move(table_store)),
        schema(std::move(table_schema)),
        paths(store.root(), schema),
        partition_fields(PartitionFields(schema)) {}

  Store store;
  TableSchema schema;
  DataPaths paths;
  std::vector<DataField> partition_fields;
  std::mutex mutex;
  std::map<int64_t, TableSchema> other_schemas;
};

DataFiles::DataFiles(Store store, TableSchema schema)
    : state_(std::make_shared<State>(std::move(store), std::move(schema))) {}

const Store& DataFiles::store() const { return state_->store; }
const TableSchema& DataFiles::schema() const { return state_->schema; }
const DataPaths& DataFiles::paths() const { return state_->paths; }

const TableSchema& DataFiles::SchemaById(int64_t id) const {
  if (id == schema().id) return schema();
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->other_schemas.find(id);
  if (found != state_->other_schemas.end()) return found->second;
  return state_->other_schemas.emplace(id, store().ReadSchema(id)).first->second;
}

FileReader DataFiles::Open(const ManifestEntry& entry, FileReadOptions options) const {
  std::string path = paths().FilePath(entry);
  const TableSchema& written = SchemaById(entry.file.schema_id);
  RefuseShreddedMaps(written, options.fields, path);
  DataType stored{.root = TypeRoot::kRow, .children = written.fields};
  if (!schema().primary_keys.empty()) {
    stored.children.push_back(SequenceNumberField());
    stored.children.push_back(ValueKindField());
  }
  DataType read{.root = TypeRoot::kRow, .children = options.fields};
  const bool casts = UndoCasts(read, stored, "", path);
  datafile::Reader reader(store().fs(), path, FormatOf(entry.file.file_name),
                          {.schema = ToFileSchema(read.children),
                           .names = NamesWithKeyCopies(stored, schema()),
                           .ignore_stored_ids = true,
                           .filter = casts ? Predicate() : std::move(options.filter),
                           .deleted = std::move(options.deleted),
                           .keep_dictionaries = options.keep_dictionaries && !casts});
  return {std::move(reader), std::move(path), casts ? ToFileSchema(options.fields) : nullptr};
}

bool DataFiles::PartitionMightMatch(const ManifestEntry& entry, const Predicate& filter) const {
  const std::vector<DataField>& fields = state_->partition_fields;
  if (filter.op == Op::kTrue) return true;
  const std::vector<Datum> values = DeserializeRow(entry.partition, paths().partition_types());
  return MightMatch(filter, [&](int id) {
    const auto field = std::ranges::find(fields, id, &DataField::id);
    return field == fields.end() ? ValueRange() : ValueRange::Of(values[field - fields.begin()]);
  });
}

bool DataFiles::FileMightMatch(const ManifestEntry& entry, const Predicate& filter) const {
  if (filter.op == Op::kTrue) return true;
  if (!PartitionMightMatch(entry, filter)) return false;
  const TableSchema& written = SchemaById(entry.file.schema_id);
  const std::vector<ColumnStats> stats = ReadValueStats(entry.file, written);
  return MightMatch(filter, [&](int id) {
    const auto wanted = std::ranges::find(schema().fields, id, &DataField::id);
    if (wanted == schema().fields.end()) return ValueRange();
    const auto stored = std::ranges::find(written.fields, id, &DataField::id);
    if (stored == written.fields.end()) return ValueRange::Of({});
    return StatsRange(stats[stored - written.fields.begin()], entry.file, stored->type,
                      wanted->type);
  });
}

}  // namespace lakepact::paimon
