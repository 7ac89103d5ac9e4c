#include "formats/datafile/projection.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/datafile/promotion.h"
#include "support/columnar/field_ids.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

using arrow::Type;
using DataPtr = std::shared_ptr<arrow::ArrayData>;

[[noreturn]] void Fail(Code code, std::string_view path, const arrow::Field& field,
                       std::string_view problem, std::string hint = {}) {
  throw Error(code, fmt::format("cannot read {}: the field {:?} {}", path, field.name(), problem),
              std::move(hint));
}

bool HasIds(const StoredField& field) {
  return field.id || std::ranges::any_of(field.children, HasIds);
}

// Replaces the ids of all fields under `parent`.
void MapNames(StoredField& parent, const std::vector<FieldName>& names) {
  static const std::vector<FieldName> kNone;
  for (StoredField& field : parent.children) {
    std::string_view name = field.name;
    if (parent.type->id() == Type::MAP) {
      name = &field == parent.children.data() ? "key" : "value";
    } else if (parent.type->id() != Type::STRUCT) {
      name = "element";
    }
    const auto found = std::ranges::find_if(
        names, [&](const FieldName& entry) { return std::ranges::contains(entry.names, name); });
    field.id = found == names.end() ? std::nullopt : found->id;
    MapNames(field, found == names.end() ? kNone : found->children);
  }
}

// Only a leaf tells which structs are null and how long lists are. A map needs both its children.
void SelectShape(StoredField& field) {
  field.selected = true;
  if (field.type->id() != Type::STRUCT) {
    std::ranges::for_each(field.children, SelectShape);
  } else if (!field.children.empty() &&
             std::ranges::none_of(field.children, &StoredField::selected)) {
    SelectShape(field.children.front());
  }
}

bool SameShape(const arrow::DataType& stored, const arrow::DataType& wanted) {
  if (wanted.id() == Type::LIST) return arrow::is_list(stored.id());
  return arrow::is_nested(wanted.id()) ? stored.id() == wanted.id() : CanPromote(stored, wanted);
}

// Fills in `place`, once every field is selected.
void Place(std::vector<FieldPlan>& plans, const StoredField& parent) {
  std::vector<size_t> places;
  size_t selected = 0;
  for (const StoredField& field : parent.children) {
    places.push_back(selected);
    selected += field.selected ? 1 : 0;
  }
  for (FieldPlan& plan : plans) {
    if (plan.source == nullptr) continue;
    plan.place = places[plan.source - parent.children.data()];
    Place(plan.children, *plan.source);
  }
}

class Planner {
 public:
  Planner(std::string_view path, const ReadOptions& options, StoredField& root)
      : path_(path), options_(options), stored_ids_(!options.ignore_stored_ids && HasIds(root)) {
    if (!stored_ids_ && options.names) MapNames(root, *options.names);
  }

  std::vector<FieldPlan> PlanFields(const arrow::FieldVector& wanted, StoredField& parent) const {
    std::vector<FieldPlan> plans;
    for (const auto& field : wanted) {
      const std::optional<int> id = columnar::FieldId(*field);
      const Datum* constant = id ? Find(options_.constants, *id) : nullptr;
      StoredField* source = constant != nullptr && !stored_ids_ ? nullptr : Match(*field, parent);
      plans.push_back(source != nullptr ? Plan(field, *source) : PlanMissing(field, constant));
    }
    return plans;
  }

 private:
  static const Datum* Find(const std::map<int, Datum>& values, int id) {
    const auto found = values.find(id);
    return found == values.end() ? nullptr : &found->second;
  }

  StoredField* Match(const arrow::Field& field, StoredField& parent) const {
    const std::optional<int> id = columnar::FieldId(field);
    if (id && !stored_ids_ && !options_.names) {
      throw Error(codes::kUnsupported,
                  fmt::format("cannot read {}: its columns have no field ids", path_),
                  "give the table a name mapping");
    }
    const auto found = id ? std::ranges::find(parent.children, id, &StoredField::id)
                          : std::ranges::find(parent.children, field.name(), &StoredField::name);
    return found == parent.children.end() ? nullptr : &*found;
  }

  FieldPlan Plan(const std::shared_ptr<arrow::Field>& field, StoredField& source) const {
    const arrow::DataType& type = *field->type();
    if (type.id() == Type::NA || source.type->id() == Type::NA) return {.field = field};
    if (!SameShape(*source.type, type)) {
      Fail(codes::kUnsupported, path_, *field,
           fmt::format("is stored as {}, which cannot become {}", source.type->ToString(),
                       type.ToString()));
    }
    FieldPlan plan{.field = field, .source = &source};
    if (type.id() == Type::STRUCT) {
      RefuseShreddedVariant(*field, source);
      plan.children = PlanFields(type.fields(), source);
    } else {
      for (size_t i = 0; i < source.children.size(); ++i) {
        plan.children.push_back(Plan(ChildFields(type)[i], source.children[i]));
      }
    }
    source.wanted = field->type();
    SelectShape(source);
    return plan;
  }

  // Its `value` alone would lack whatever was moved to typed columns.
  void RefuseShreddedVariant(const arrow::Field& field, const StoredField& source) const {
    const arrow::FieldVector& parts = field.type()->fields();
    if (parts.size() == 2 && parts[0]->name() == "metadata" && !columnar::FieldId(*parts[0]) &&
        std::ranges::contains(source.children, "typed_value", &StoredField::name)) {
      Fail(codes::kUnsupported, path_, field, "is a shredded variant, which is not supported");
    }
  }

  FieldPlan PlanMissing(const std::shared_ptr<arrow::Field>& field, const Datum* value) const {
    const std::optional<int> id = columnar::FieldId(*field);
    if (value == nullptr && id) value = Find(options_.defaults, *id);
    if (value == nullptr && !field->nullable()) {
      Fail(codes::kCorrupt, path_, *field, "is required, but the file lacks it");
    }
    if (value == nullptr || IsNull(*value)) return {.field = field};
    const auto array = TryMakeValue(*value, field->type());
    if (!array) {
      Fail(codes::kCorrupt, path_, *field, "has a partition value or default of another type");
    }
    return {.field = field,
            .constant = columnar::DatumAt(*array, 0),
            .scalar = columnar::Unwrap(array->GetScalar(0))};
  }

  std::string_view path_;
  const ReadOptions& options_;
  bool stored_ids_;
};

// Builds wanted arrays around the buffers of decoded ones.
class Reshaper {
 public:
  explicit Reshaper(std::string_view path) : path_(path) {}

  DataPtr Child(const FieldPlan& plan, const arrow::ArrayDataVector& decoded, int64_t rows) const {
    if (plan.source != nullptr) return Reshape(plan, decoded.at(plan.place));
    if (!plan.scalar) return columnar::Nulls(plan.field->type(), rows)->data();
    return columnar::Unwrap(arrow::MakeArrayFromScalar(*plan.scalar, rows))->data();
  }

 private:
  DataPtr Reshape(const FieldPlan& plan, const DataPtr& decoded) const {
    const columnar::TypePtr& type = plan.field->type();
    if (!arrow::is_nested(type->id())) {
      const auto promoted = TryPromote(arrow::MakeArray(decoded), type);
      if (!promoted) {
        Fail(codes::kCorrupt, path_, *plan.field, "has a value that is no " + type->ToString());
      }
      return promoted->data();
    }
    DataPtr data = WithPlainOffsets(decoded);
    if (type->id() == Type::MAP) {
      data->child_data = {Entries(plan, *data->child_data.at(0))};
    } else if (type->id() == Type::LIST) {
      data->child_data = Children(plan, *data, data->child_data.at(0)->length);
    } else {
      data->child_data = Children(plan, *data, data->offset + data->length);
    }
    data->type = type;
    return data;
  }

  arrow::ArrayDataVector Children(const FieldPlan& plan, const arrow::ArrayData& decoded,
                                  int64_t rows) const {
    arrow::ArrayDataVector children;
    for (const FieldPlan& child : plan.children) {
      children.push_back(Child(child, decoded.child_data, rows));
    }
    return children;
  }

  DataPtr Entries(const FieldPlan& map, const arrow::ArrayData& decoded) const {
    DataPtr entries = decoded.Copy();
    entries->type = map.field->type()->field(0)->type();
    entries->child_data = Children(map, decoded, decoded.offset + decoded.length);
    if (entries->GetNullCount() > 0 || entries->child_data[0]->GetNullCount() > 0) {
      Fail(codes::kCorrupt, path_, *map.field, "has a null key");
    }
    return entries;
  }

  // A shallow copy. Files written from Arrow can ask for its other kinds of list.
  static DataPtr WithPlainOffsets(const DataPtr& data) {
    if (data->type->id() == Type::EXTENSION) {
      return WithPlainOffsets(columnar::Plain(arrow::MakeArray(data))->data());
    }
    if (data->type->id() != Type::LARGE_LIST && data->type->id() != Type::FIXED_SIZE_LIST) {
      return data->Copy();
    }
    const auto parts = columnar::Split(arrow::MakeArray(data));
    return columnar::Assemble(arrow::list(data->type->field(0)), parts)->data();
  }

  std::string_view path_;
};

// Searches structs only: a test of a list's elements says nothing about rows.
const FieldPlan* FindPlan(const std::vector<FieldPlan>& plans, int id) {
  for (const FieldPlan& plan : plans) {
    if (columnar::FieldId(*plan.field) == id) return &plan;
    if (plan.field->type()->id() != Type::STRUCT) continue;
    if (const FieldPlan* found = FindPlan(plan.children, id)) return found;
  }
  return nullptr;
}

bool IsEncodedText(const arrow::DataType& decoded, const arrow::DataType& wanted) {
  static const auto kEncodedText = arrow::dictionary(arrow::int32(), arrow::utf8());
  return wanted.id() == Type::STRING && decoded.Equals(*kEncodedText);
}

}  // namespace

Projection::Projection(std::string path, const FormatReader& file, const ReadOptions& options)
    : path_(std::move(path)),
      schema_(options.schema),
      keep_dictionaries_(options.keep_dictionaries),
      stored_(file.Fields()) {
  columns_ = Planner(path_, options, stored_).PlanFields(schema_->fields(), stored_);
  for (StoredField& column : stored_.children) {
    stored_.selected |= column.selected;
    if (column.selected && !file.decodes_parts()) SelectAll(column);
  }
  Place(columns_, stored_);
}

std::shared_ptr<arrow::RecordBatch> Projection::Apply(const arrow::RecordBatch* decoded,
                                                      int64_t rows) const {
  const arrow::ArrayDataVector stored =
      decoded != nullptr ? decoded->column_data() : arrow::ArrayDataVector();
  auto schema = schema_;
  arrow::ArrayDataVector columns;
  for (const FieldPlan& plan : columns_) {
    if (keep_dictionaries_ && plan.source != nullptr &&
        IsEncodedText(*stored.at(plan.place)->type, *plan.field->type())) {
      schema = columnar::Unwrap(schema->SetField(static_cast<int>(columns.size()),
                                                 plan.field->WithType(stored[plan.place]->type)));
      columns.push_back(stored[plan.place]);
    } else {
      columns.push_back(Reshaper(path_).Child(plan, stored, rows));
    }
  }
  return arrow::RecordBatch::Make(std::move(schema), rows, std::move(columns));
}

ValueRange Projection::Range(const FormatReader& file, size_t group, int field_id) const {
  const FieldPlan* plan = FindPlan(columns_, field_id);
  if (plan == nullptr) return {};
  if (plan->source != nullptr) {
    return plan->source->leaf < 0 ? ValueRange()
                                  : file.Range(group, *plan->source, plan->field->type());
  }
  ValueRange range = ValueRange::Of(plan->constant);
  const auto is_plan = [&](const FieldPlan& column) { return &column == plan; };
  range.may_have_null |= std::ranges::none_of(columns_, is_plan);  // Its parent may be null.
  return range;
}

}  // namespace lakepact::datafile
