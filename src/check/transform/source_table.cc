#include "check/transform/source_table.h"

#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>

#include "check/cast/caster.h"
#include "check/cast/comma_evidence.h"
#include "check/cast/exports.h"
#include "check/cast/input_spelling.h"
#include "check/cast/json_numbers.h"
#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "contract/physical_type.h"
#include "formats/input/columns.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/columnar/ipc.h"
#include "support/columnar/leaves.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"
#include "support/columnar/uuids.h"
#include "support/sql/batch_query.h"

namespace lakepact::transform {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using contract::TypeKind;

// Whether SQL takes the type as it is. Other types go through text, which is exact.
bool SuitsSql(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::STRUCT:
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      return std::ranges::all_of(type.fields(),
                                 [](const auto& field) { return SuitsSql(*field->type()); });
    case arrow::Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::MICRO;
    default:
      return arrow::is_signed_integer(type.id()) ||
             std::ranges::contains(
                 std::array{arrow::Type::BOOL, arrow::Type::FLOAT, arrow::Type::DOUBLE,
                            arrow::Type::STRING, arrow::Type::BINARY, arrow::Type::DATE32,
                            arrow::Type::DECIMAL128},
                 type.id());
  }
}

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool CastsTo(TypeKind kind, const ArrayPtr& text) {
  const contract::Field field{.type = contract::DefaultType(kind)};
  Diagnostics unused;
  return cast::Caster(field, unused).Cast(text).failed.empty();
}

// The declared type of a field of `type`; null if there is none.
const contract::Type* DeclaredPart(const contract::Type* declared, const arrow::DataType& type,
                                   int i) {
  if (declared == nullptr || declared->children.empty()) return nullptr;
  if (declared->kind != TypeKind::kObject) return &declared->children.back().type;
  const auto found = std::ranges::find_if(declared->children, [&](const contract::Field& child) {
    return source::FindColumn({type.field(i)->name()}, child.stored_name()).has_value();
  });
  return found == declared->children.end() ? nullptr : &found->type;
}

// Adds, for each innermost field of `type`, whether it is declared as bytes.
void FindByteLeaves(const arrow::DataType& type, const contract::Type* declared,
                    std::vector<bool>& leaves) {
  if (type.id() == arrow::Type::MAP) {
    const bool is_map =
        declared != nullptr && declared->kind == TypeKind::kMap && declared->children.size() == 2;
    for (int i = 0; i < 2; ++i) {
      FindByteLeaves(*type.field(0)->type()->field(i)->type(),
                     is_map ? &declared->children[i].type : nullptr, leaves);
    }
  } else if (type.num_fields() > 0 || type.id() == arrow::Type::STRUCT) {
    for (int i = 0; i < type.num_fields(); ++i) {
      FindByteLeaves(*type.field(i)->type(), DeclaredPart(declared, type, i), leaves);
    }
  } else {
    leaves.push_back(declared != nullptr && declared->kind == TypeKind::kBinary);
  }
}

void FindByteLeaves(const arrow::DataType& type, std::vector<bool>& leaves) {
  if (!arrow::is_nested(type.id())) leaves.push_back(type.id() == arrow::Type::BINARY);
  for (const auto& field : type.fields()) FindByteLeaves(*field->type(), leaves);
}

// `values` with each UUID inside them as its bytes if `leaves` marks it, or else as text.
ArrayPtr SettleUuids(const ArrayPtr& values, const std::vector<bool>& leaves) {
  size_t next = 0;
  return columnar::MapLeaves(values, [&](const ArrayPtr& leaf) {
    const bool is_binary = next < leaves.size() && leaves[next];
    ++next;
    if (!columnar::IsUuid(*leaf->type())) return leaf;
    return is_binary ? columnar::Plain(leaf) : columnar::ToText(leaf);
  });
}

std::string SerializeType(const columnar::TypePtr& type) {
  const auto schema = arrow::schema({arrow::field("", type)});
  // `RecordBatch::MakeEmpty` fails on a nested extension type, such as a UUID.
  const auto no_rows =
      arrow::RecordBatch::Make(schema, 0, {columnar::Unwrap(arrow::MakeArrayOfNull(type, 0))});
  return columnar::ToIpc(*no_rows, 0)->ToString();
}

columnar::TypePtr ParseType(const std::string& bytes) {
  return columnar::FromIpc(arrow::Buffer::FromString(bytes))->schema()->field(0)->type();
}

// Adds the values of one column to its evidence.
class Witness {
 public:
  // `field` is null for a column that the contract does not declare.
  Witness(Evidence& evidence, const contract::Field* field) : evidence_(evidence), field_(field) {}

  // Thread-safe.
  void Add(const ArrayPtr& values, const contract::InputSpelling& spelling,
           const cast::JsonNumbers& json) {
    const std::lock_guard lock(mutex_);
    if (field_ != nullptr) return Add(values);
    evidence_.is_address = evidence_.is_address && cast::IsText(*values->type()) &&
                           cast::HoldsOnlyAddresses(*columnar::Plain(values));
    const ArrayPtr with_commas = json.WithCommas(values, evidence_.name);
    if (spelling.decimal_char == "," && cast::IsText(*values->type())) {
      NoteMarks(*columnar::Plain(values), *columnar::Plain(with_commas));
    }
    Add(cast::RespellUntyped(with_commas, spelling));
  }

 private:
  void NoteMarks(const arrow::Array& text, const arrow::Array& with_commas) {
    const columnar::ValueBytes before(text);
    const columnar::ValueBytes after(with_commas);
    for (int64_t row = 0; row < text.length() && !evidence_.has_other_marks; ++row) {
      if (text.IsNull(row) || before[row].find_first_of(".,") == std::string_view::npos) continue;
      (before[row] == after[row] ? evidence_.has_other_marks : evidence_.has_json_points) = true;
    }
  }

  void Add(const ArrayPtr& values) {
    if (values->null_count() == values->length() && values->type_id() == arrow::Type::STRING)
      return;
    const bool is_binary = field_ != nullptr && field_->type.kind == TypeKind::kBinary;
    const bool is_uuid_text = columnar::IsUuid(*values->type()) && !is_binary;
    const ArrayPtr plain =
        is_uuid_text ? columnar::ToText(values) : WithNestedBytes(columnar::Plain(values));
    if (!type_) {
      type_ = plain->type();
      evidence_.type = SerializeType(type_);
    }
    evidence_.has_mixed_types |= !type_->Equals(plain->type());
    if (field_ != nullptr ||
        !(evidence_.is_number || evidence_.is_boolean || evidence_.is_temporal))
      return;
    const ArrayPtr text = columnar::ToText(plain);
    const columnar::ValueBytes bytes(*text);
    for (int64_t i = 0; i < text->length(); ++i) {
      if (text->IsValid(i) && !bytes[i].empty()) Note(bytes[i]);
    }
    const TypeKind kind = evidence_.has_time ? TypeKind::kTimestamp : TypeKind::kDate;
    evidence_.is_temporal = evidence_.is_temporal && CastsTo(kind, text);
  }

  // As text, a UUID inside `values` would give a binary field its 36 characters.
  ArrayPtr WithNestedBytes(const ArrayPtr& values) {
    if (field_ == nullptr || values->num_fields() == 0 || !cast::HoldsBytes(*field_)) return values;
    std::vector<bool> leaves;
    FindByteLeaves(*values->type(), &field_->type, leaves);
    ArrayPtr settled = SettleUuids(values, leaves);
    if (settled->type()->Equals(SettleUuids(values, {})->type())) return values;
    evidence_.has_uuid_bytes = true;
    return settled;
  }

  void Note(std::string_view value) {
    constexpr size_t kDateLength = 10;
    constexpr size_t kMaxDigits = 18;
    Evidence& seen = evidence_;
    seen.has_value = true;
    seen.is_boolean = seen.is_boolean && (value == "true" || value == "false");
    seen.is_temporal =
        seen.is_temporal && value.size() >= kDateLength && value[4] == '-' && value[7] == '-';
    seen.has_time = seen.has_time || value.size() > kDateLength;
    if (!seen.is_number) return;
    if (value.starts_with('-')) value.remove_prefix(1);
    const std::string_view whole = value.substr(0, value.find('.'));
    // A leading zero marks a code.
    seen.is_number =
        IsDigits(whole) && whole.size() <= kMaxDigits && (whole == "0" || whole[0] != '0');
    if (whole.size() == value.size()) return;
    seen.is_number = seen.is_number && IsDigits(value.substr(whole.size() + 1));
    seen.scale = std::max(seen.scale, value.size() - whole.size() - 1);
  }

  Evidence& evidence_;
  const contract::Field* field_;
  columnar::TypePtr type_;
  std::mutex mutex_;
};

std::optional<contract::Type> GuessType(const Evidence& text) {
  constexpr size_t kMaxScale = 9;
  if (!text.has_value || text.is_address) return std::nullopt;
  if (text.is_boolean) return contract::DefaultType(TypeKind::kBoolean);
  if (text.is_temporal)
    return contract::DefaultType(text.has_time ? TypeKind::kTimestamp : TypeKind::kDate);
  if (!text.is_number) return std::nullopt;
  if (text.scale == 0) return contract::Type{.kind = TypeKind::kInteger};
  if (text.scale > kMaxScale) return contract::Type{.kind = TypeKind::kFloat};
  return contract::Type{.kind = TypeKind::kDecimal,
                        .precision = contract::kMaxDecimalPrecision,
                        .scale = static_cast<int>(text.scale)};
}

const contract::Field* FindDeclared(const std::vector<contract::Field>& fields,
                                    const std::string& name) {
  const auto found = std::ranges::find(fields, name, &contract::Field::stored_name);
  return found == fields.end() ? nullptr : &*found;
}

void ForEachBatch(source::Source& source, std::vector<std::string> names,
                  const std::function<void(const source::Batch&)>& visit) {
  const auto scan = source.StartScan(std::move(names));
  RunWorkers(CoreCount(), [&](int, const std::atomic<bool>& failed) {
    const auto reader = scan->NewReader();
    for (source::Batch batch; !failed && reader->Next(batch); batch = {}) visit(batch);
  });
}

// The declared names come first.
std::vector<std::string> ColumnNames(const std::vector<source::Input>& inputs,
                                     const std::vector<contract::Field>& fields) {
  std::vector<std::string> names;
  for (const contract::Field& field : fields) {
    const auto holds = [&](const source::Input& input) {
      return source::FindColumn(input.columns, field.stored_name()).has_value();
    };
    if (std::ranges::any_of(inputs, holds)) names.push_back(field.stored_name());
  }
  for (const source::Input& input : inputs) {
    std::vector<bool> taken(input.columns.size());
    for (const std::string& name : names) {
      if (const auto found = source::FindColumn(input.columns, name)) taken[*found] = true;
    }
    for (size_t i = 0; i < taken.size(); ++i) {
      const std::string& name = input.columns[i];
      const auto same = [&](const std::string& each) { return EqualsIgnoreAsciiCase(each, name); };
      const bool nameable = !name.empty() && !name.contains('\0') &&
                            !name.starts_with("_lakepact_") && EscapeInvalidUtf8(name) == name;
      if (!taken[i] && nameable && std::ranges::none_of(names, same)) names.push_back(name);
    }
  }
  return names;
}

// Null but for the given rows.
class SparseText {
 public:
  explicit SparseText(int64_t rows) : rows_(rows) {}

  void Set(int64_t row, std::string_view text) {
    values_.resize(rows_);
    values_[row] = text;
  }

  ArrayPtr Finish() const {
    if (values_.empty()) return columnar::Nulls(arrow::utf8(), rows_);
    std::vector<std::string_view> texts;
    Rows nulls;
    for (const std::optional<std::string_view>& value : values_) {
      if (!value) nulls.push_back(static_cast<int32_t>(texts.size()));
      texts.push_back(value.value_or(""));
    }
    return columnar::ToValidText(columnar::WithNulls(columnar::TextArray(texts), nulls));
  }

 private:
  int64_t rows_;
  std::vector<std::optional<std::string_view>> values_;
};

bool NeedsWholeRecords(const std::vector<SourceColumn>& columns) {
  return std::ranges::any_of(
      columns, [](const SourceColumn& column) { return column.points != JsonPoints::kStay; });
}

ArrayPtr SettlePoints(ArrayPtr values, const SourceColumn& column, const cast::JsonNumbers& json) {
  if (column.points == JsonPoints::kBecomeCommas && !column.is_stored_as_text) {
    values = json.WithCommas(values, column.name);
  }
  if (column.points == JsonPoints::kStay || json.WithPoints(values, column.name).empty()) {
    return values;
  }
  throw Error(codes::kUnsupported,
              fmt::format("\"{}\" holds JSON's own numbers, which have a decimal point, and a "
                          "transformation reads its text with a decimal comma",
                          column.name),
              "declare it with the types that it holds, or take each number out with json_extract "
              "into a number field");
}

void RefuseWorkbookPoints(const source::Batch& batch, const std::vector<SourceColumn>& columns) {
  auto next = batch.columns.begin();
  for (const SourceColumn& column : columns) {
    const ArrayPtr values = column.wanted ? *next++ : nullptr;
    if (!values || !column.misreads_workbooks ||
        columnar::SelectBytes(*columnar::Plain(values), cast::HasDoubtfulPoint).empty()) {
      continue;
    }
    throw Error(codes::kAmbiguousNumbers,
                fmt::format("\"{}\" may hold a workbook's own numbers, which have a decimal point, "
                            "and a transformation reads its text with a decimal comma",
                            column.name),
                "pass --decimal , and declare that column as a number, or not at all");
  }
}

std::vector<bool> AreWorkbooks(const std::vector<source::Input>& inputs) {
  return {std::from_range, inputs | std::views::transform([](const source::Input& input) {
                             return input.format && Takes(*input.format, formats::Option::kSheet);
                           })};
}

arrow::ArrayVector Arrays(const source::Batch& batch, const std::vector<SourceColumn>& columns) {
  arrow::ArrayVector arrays;
  SparseText unreadable(batch.rows);
  auto next = batch.columns.begin();
  const cast::JsonNumbers json(NeedsWholeRecords(columns) ? batch.columns.back() : nullptr);
  for (const SourceColumn& column : columns) {
    ArrayPtr values = column.wanted ? SettlePoints(*next++, column, json) : nullptr;
    if (!values || values->null_count() == batch.rows) {
      values = columnar::Nulls(column.type, batch.rows);
    } else if (column.type->id() == arrow::Type::STRING) {
      values = columnar::ToText(values);
      const Rows invalid = columnar::InvalidUtf8Rows(*values);
      for (const int32_t row : invalid) unreadable.Set(row, column.name);
      if (!invalid.empty()) values = columnar::ToValidText(values);
    } else if (arrow::is_nested(column.type->id()) && !values->type()->Equals(column.type)) {
      std::vector<bool> leaves;
      FindByteLeaves(*column.type, leaves);
      values = SettleUuids(values, leaves);
    }
    arrays.push_back(columnar::Plain(values));
  }
  std::vector<int64_t> positions(batch.rows);
  for (int64_t i = 0; i < batch.rows; ++i) {
    positions[i] = (int64_t{batch.input} << kInputShift) + batch.RowNumber(i);
  }
  arrays.push_back(std::make_shared<arrow::Int64Array>(
      batch.rows, arrow::Buffer::FromVector(std::move(positions))));
  SparseText malformed(batch.rows);
  for (const source::MalformedRow& row : batch.malformed) malformed.Set(row.index, row.text);
  arrays.push_back(malformed.Finish());
  arrays.push_back(unreadable.Finish());
  return arrays;
}

// The scan must outlast its reader.
struct Cursor {
  std::shared_ptr<source::Scan> scan;
  std::unique_ptr<source::Scan::Reader> reader;
};

}  // namespace

void Evidence::Merge(const Evidence& other) {
  if (type.empty()) type = other.type;
  has_mixed_types |= other.has_mixed_types ||
                     (!other.type.empty() && !ParseType(type)->Equals(ParseType(other.type)));
  has_uuid_bytes |= other.has_uuid_bytes;
  has_value |= other.has_value;
  is_address &= other.is_address;
  is_boolean &= other.is_boolean;
  is_number &= other.is_number;
  is_temporal &= other.is_temporal;
  has_time |= other.has_time;
  scale = std::max(scale, other.scale);
  has_json_points |= other.has_json_points;
  has_other_marks |= other.has_other_marks;
}

SourceColumn Evidence::Conclude() const {
  const columnar::TypePtr own = type.empty() || has_mixed_types ? arrow::utf8() : ParseType(type);
  if (own->id() != arrow::Type::STRING && SuitsSql(*own)) return {.name = name, .type = own};
  if (has_uuid_bytes) {
    throw Error(codes::kUnsupported,
                fmt::format("\"{}\" reaches transformations as text, so the UUIDs inside it "
                            "cannot be read as bytes",
                            name),
                "declare them as uuid or string, or load it without transformations");
  }
  return {.name = name,
          .type = arrow::utf8(),
          .guess = GuessType(*this),
          .has_only_json_points = has_json_points && !has_other_marks};
}

std::vector<Evidence> Survey::Run() const {
  if (NeedsNames()) ReadNames();
  std::vector<Evidence> columns = ListColumns();
  ReadValues(columns);
  return columns;
}

bool Survey::NeedsNames() const {
  return !std::ranges::all_of(source.inputs(), &source::Input::columns_known);
}

void Survey::ReadNames() const {
  ForEachBatch(source, {}, [&](const source::Batch&) { poll(); });
}

std::vector<Evidence> Survey::ListColumns() const {
  const bool typed = std::ranges::any_of(source.inputs(), &source::Input::is_typed);
  std::vector<Evidence> columns;
  for (const std::string& name : ColumnNames(source.inputs(), fields)) {
    columns.push_back({.name = name, .is_read = typed || FindDeclared(fields, name) == nullptr});
  }
  return columns;
}

void Survey::ReadValues(std::vector<Evidence>& columns) const {
  std::vector<std::string> names;
  std::deque<Witness> witnesses;
  for (Evidence& column : columns) {
    if (!column.is_read) continue;
    names.push_back(column.name);
    witnesses.emplace_back(column, FindDeclared(fields, column.name));
  }
  if (names.empty()) return;
  const bool has_commas = spelling.decimal_char == ",";
  if (has_commas) names.emplace_back(source::kWholeRecord);
  ForEachBatch(source, std::move(names), [&](const source::Batch& batch) {
    poll();
    const cast::JsonNumbers json(has_commas ? batch.columns.back() : nullptr);
    for (size_t i = 0; i < witnesses.size(); ++i) {
      if (batch.columns[i]) witnesses[i].Add(batch.columns[i], spelling, json);
    }
  });
}

std::vector<SourceColumn> Conclude(const std::vector<Evidence>& columns) {
  return {std::from_range, columns | std::views::transform(&Evidence::Conclude)};
}

sql::TableSource SourceTable(source::Source& source, const std::vector<SourceColumn>& columns,
                             std::function<void()> poll) {
  arrow::FieldVector fields;
  for (const SourceColumn& column : columns)
    fields.push_back(arrow::field(column.name, column.type));
  fields.push_back(arrow::field(std::string(sql::kPosition), arrow::int64()));
  fields.push_back(arrow::field(std::string(kMalformed), arrow::utf8()));
  fields.push_back(arrow::field(std::string(kUnreadable), arrow::utf8()));
  const auto schema = arrow::schema(fields);
  const auto start = [&source, &columns, schema,
                      poll = std::move(poll)](const std::vector<int>& projection) {
    std::vector<std::string> names;
    for (const SourceColumn& column : columns) {
      if (column.wanted) names.push_back(column.name);
    }
    if (NeedsWholeRecords(columns)) names.emplace_back(source::kWholeRecord);
    const std::vector<bool> are_workbooks = AreWorkbooks(source.inputs());
    const std::shared_ptr<source::Scan> scan = source.StartScan(std::move(names));
    return [=, &columns]() -> sql::BatchReader {
      const auto cursor = std::make_shared<Cursor>(scan, scan->NewReader());
      return [=, &columns]() -> std::shared_ptr<arrow::RecordBatch> {
        poll();
        source::Batch batch;
        if (!cursor->reader->Next(batch)) return nullptr;
        if (are_workbooks[batch.input]) RefuseWorkbookPoints(batch, columns);
        return columnar::Unwrap(arrow::RecordBatch::Make(schema, batch.rows, Arrays(batch, columns))
                                    ->SelectColumns(projection));
      };
    };
  };
  return {.schema = schema, .scan = start, .threads = CoreCount()};
}

}  // namespace lakepact::transform
