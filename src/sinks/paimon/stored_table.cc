#include "sinks/paimon/stored_table.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/buckets.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/evolution.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/rows/change_order.h"
#include "lake/rows/file_schema.h"
#include "lake/scan/table_scan.h"
#include "schemas/paimon/list_option.h"
#include "sinks/paimon/kept_in_table.h"
#include "support/columnar/select.h"

namespace lakepact::sink {
namespace {

bool VisitAt(const std::vector<std::string>& paths, const DataType& type, const std::string& path,
             const columnar::ArrayPtr& values, const StoredTarget::VisitValue& visit) {
  if (std::ranges::contains(paths, path)) return VisitTextValues(values, visit);
  if (type.children.empty()) return true;
  const columnar::NestedParts parts = columnar::Split(values);
  for (size_t i = 0; i < type.children.size(); ++i) {
    if (!VisitAt(paths, type.children[i].type, table::ChildPath(path, type, i), parts.children[i],
                 visit)) {
      return false;
    }
  }
  return true;
}

class StoredTable final : public StoredTarget {
 public:
  StoredTable(FileSystem& fs, const Destination& destination)
      : location_(destination.table),
        store_(fs, destination.Root()),
        schema_(store_.LatestSchema()) {
    if (!schema_) return;
    memory_ = {.exists = true,
               .table = paimon::NeutralSchema(*schema_),
               .op_column = paimon::FindOption(schema_->options, table::kOpColumn).value_or(""),
               .masks = table::HeldMasks(*schema_)};
  }

  const Memory& memory() const override { return memory_; }

  OrderColumns OrderUnder(const table::Definition& definition) const override {
    paimon::Options options = schema_ ? schema_->options : paimon::Options();
    const bool takes_native =
        schema_ ? options.contains(table::kSequenceField)
                : !paimon::IsCrossPartition(definition.primary_keys, definition.partition_keys);
    options.insert_range(definition.options);
    OrderColumns order{.all = table::OrderColumns(options)};
    if (takes_native) order.native = paimon::ListOption(options, table::kSequenceField);
    return order;
  }

  std::map<std::string, DataType> FixedTypes(const Fields& fields) const override {
    if (!schema_) return {};
    return table::TypesThatCannotFollow(*schema_, DefinitionOf(fields));
  }

  table::StoredMasks MasksFor(const Fields& fields) const override {
    if (memory_.BindingMasks().empty()) return {};
    return table::FollowMasks(schema_.value(), DefinitionOf(fields));
  }

  void RequireMasks(const Fields& fields) const override {
    if (HasCommits()) table::RefuseNewMasks(schema_.value(), DefinitionOf(fields), location_);
  }

  void VisitText(const std::vector<std::string>& paths, const VisitValue& visit) const override {
    const auto rows = scan::TableScan::Open(store_);
    std::vector<DataField> fields = rows.schema().fields;
    std::erase_if(fields, [&](const DataField& field) {
      return std::ranges::none_of(paths, [&](const std::string& path) {
        return path == field.name || table::IsInside(path, field.name);
      });
    });
    const scan::Scan::Reader read = rows.Start({.fields = fields}).NewReader();
    while (const std::optional<scan::ScanBatch> next = read()) {
      for (int i = 0; i < std::ssize(fields); ++i) {
        if (!VisitAt(paths, fields[i].type, fields[i].name, next->batch.rows->column(i), visit))
          return;
      }
    }
  }

  std::unique_ptr<rules::KeptRows> OpenKeptRows(KeptRowsOptions options) const override {
    return OpenKeptInTable(store_, std::move(options));
  }

  bool HasCommits() const override { return schema_ && store_.LatestSnapshotId(); }

  sql::TableSource ReadTable(const Predicate& filter) const override {
    const auto all = scan::TableScan::Open(store_);
    const auto start = [all, filter](const std::vector<int>& columns) {
      scan::ScanOptions options{.filter = filter};
      for (const int column : columns) options.fields.push_back(all.schema().fields[column]);
      return [rows = all.Start(std::move(options))]() -> sql::BatchReader {
        return [read = rows.NewReader()] {
          const std::optional<scan::ScanBatch> next = read();
          return next ? next->batch.rows : nullptr;
        };
      };
    };
    return {.schema = ToFileSchema(all.schema().fields),
            .scan = start,
            .estimated_rows = all.snapshot() ? all.snapshot()->total_record_count : 0};
  }

 private:
  table::Location location_;
  paimon::Store store_;
  std::optional<paimon::TableSchema> schema_;
  Memory memory_;
};

}  // namespace

std::unique_ptr<StoredTarget> InspectPaimonTable(FileSystem& fs, const Destination& destination) {
  return std::make_unique<StoredTable>(fs, destination);
}

}  // namespace lakepact::sink
