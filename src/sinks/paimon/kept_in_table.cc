#include "sinks/paimon/kept_in_table.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "contract/field_id.h"
#include "contract/storage_type.h"
#include "lake/paimon/binary_row.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/rows/file_schema.h"
#include "lake/scan/table_scan.h"
#include "sinks/partitions/overwrite_record.h"
#include "support/base/parallel.h"
#include "support/columnar/arrays.h"

namespace lakepact::sink {
namespace {

using contract::Field;
using rules::KeptRows;
using KeptColumns = std::vector<const Field*>;

// A column keeps its values through a rename if the contract gives it an id.
const DataField* FindStored(const paimon::TableSchema& schema, const Field& column) {
  std::vector<std::pair<std::string, std::string>> ids = {{"id", column.id}};
  for (const std::string_view format : contract::kFieldIdFormats) {
    if (const Node* const id = contract::DeclaredFieldId(column, format)) {
      ids.emplace_back(fmt::format("{}-id", format), id->text());
    }
  }
  for (const auto& [note, id] : ids) {
    for (const DataField& field : schema.fields) {
      if (id.empty()) break;
      const std::string key = fmt::format("{}{}.{}", table::kNotePrefix, field.id, note);
      if (paimon::FindOption(schema.options, key) == id) return &field;
    }
  }
  const auto named = std::ranges::find(schema.fields, column.stored_name(), &DataField::name);
  return named == schema.fields.end() ? nullptr : &*named;
}

// Some columns of a table, as the contract now names and types them.
class Projection {
 public:
  Projection(const paimon::TableSchema& table, const KeptColumns& columns) {
    arrow::FieldVector fields;
    for (const Field* column : columns) {
      fields.push_back(
          arrow::field(column->stored_name(), ToArrowType(contract::ToStoredField(*column).type)));
      const DataField* const stored = FindStored(table, *column);
      stored_.push_back(stored != nullptr ? std::optional(*stored) : std::nullopt);
    }
    schema_ = arrow::schema(std::move(fields));
  }

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  // From the columns' indexes to the table's field ids. Bounds of another type tell nothing.
  Predicate OnTable(Predicate filter) const {
    if (filter.op == Op::kTrue || filter.op == Op::kFalse) return filter;
    if (!filter.children.empty()) {
      for (Predicate& child : filter.children) child = OnTable(std::move(child));
      return Predicate::Join(filter.op, std::move(filter.children));
    }
    const std::optional<DataField>& stored = stored_[filter.field_id];
    if (!stored) return {.op = Op::kFalse};
    const auto type = ToFileSchema({*stored})->field(0)->type();
    if (!type->Equals(schema_->field(filter.field_id)->type())) return {};
    filter.field_id = stored->id;
    return filter;
  }

  std::vector<DataField> FieldsOf(const std::vector<int>& columns) const {
    std::vector<DataField> fields;
    for (const int column : columns) {
      if (stored_[column]) fields.push_back(*stored_[column]);
    }
    return fields;
  }

  // `rows` have the `FieldsOf` these columns.
  std::shared_ptr<arrow::RecordBatch> Apply(const arrow::RecordBatch& rows,
                                            const std::vector<int>& columns) const {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    int next = 0;
    for (const int column : columns) {
      const columnar::TypePtr& type = fields.emplace_back(schema_->field(column))->type();
      columnar::ArrayPtr values = stored_[column] ? rows.column(next++) : nullptr;
      if (values && !values->type()->Equals(type)) values = columnar::TryCast(values, type);
      arrays.push_back(values ? values : columnar::Nulls(type, rows.num_rows()));
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows.num_rows(),
                                    std::move(arrays));
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::optional<DataField>> stored_;
};

class KeptInTable final : public KeptRows {
 public:
  // `vacated` names partitions that the run replaces whatever rows it has.
  KeptInTable(paimon::Store store, Layout layout, OverwriteRecord vacated)
      : store_(std::move(store)), layout_(std::move(layout)), vacated_(std::move(vacated)) {}

  const Layout& layout() const override { return layout_; }

  bool MayHaveRows() override {
    if (!std::exchange(has_looked_, true)) Refresh();
    return snapshot_.has_value();
  }

  bool Refresh() override {
    std::optional<paimon::Snapshot> newest = store_.LatestSnapshot();
    const bool has_changed = newest && (!snapshot_ || snapshot_->id != newest->id);
    snapshot_ = std::move(newest);
    return has_changed;
  }

  std::optional<sql::TableSource> Read(const KeptColumns& columns,
                                       const Predicate& filter) override {
    if (!MayHaveRows()) return std::nullopt;
    const scan::TableScan table(store_, store_.LatestSchema().value(), snapshot_);
    const Projection projection(table.schema(), columns);
    const auto start = [table, projection, gone = FindVacated(table.schema()),
                        bounds = projection.OnTable(filter)](const std::vector<int>& wanted) {
      const scan::Scan rows =
          table.Start({.fields = projection.FieldsOf(wanted), .filter = bounds});
      return [rows, projection, wanted, gone]() -> sql::BatchReader {
        return [read = rows.NewReader(), projection, wanted,
                gone]() -> std::shared_ptr<arrow::RecordBatch> {
          std::optional<scan::ScanBatch> next = read();
          while (next && gone.contains(next->file->partition)) next = read();
          return next ? projection.Apply(*next->batch.rows, wanted) : nullptr;
        };
      };
    };
    if (!start({0})()()) return std::nullopt;
    return sql::TableSource{.schema = projection.schema(),
                            .scan = start,
                            .threads = CoreCount(),
                            .estimated_rows = snapshot_->total_record_count};
  }

 private:
  std::set<std::string> FindVacated(const paimon::TableSchema& schema) const {
    std::set<std::string> partitions;
    if (vacated_.partitions.empty() || !snapshot_) return partitions;
    const std::vector<DataField> columns = paimon::PartitionFields(schema);
    const std::vector<DataType> types(std::from_range,
                                      std::views::transform(columns, &DataField::type));
    for (const paimon::ManifestEntry& entry : store_.LiveEntries(*snapshot_)) {
      if (vacated_.Replaced(paimon::DeserializeRow(entry.partition, types), columns))
        partitions.insert(entry.partition);
    }
    return partitions;
  }

  paimon::Store store_;
  Layout layout_;
  OverwriteRecord vacated_;
  bool has_looked_ = false;
  std::optional<paimon::Snapshot> snapshot_;
};

}  // namespace

std::unique_ptr<KeptRows> OpenKeptInTable(paimon::Store store, KeptRowsOptions options) {
  return std::make_unique<KeptInTable>(
      std::move(store), std::move(options.layout),
      OverwriteRecord{.partitions = std::move(options.vacated_partitions)});
}

}  // namespace lakepact::sink
