#include "lake/iceberg/read/task_scanner.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "lake/iceberg/read/task_finisher.h"
#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {
namespace {

class TaskStream final : public datafile::BatchStream {
 public:
  TaskStream(std::unique_ptr<datafile::BatchStream> file,
             std::shared_ptr<const TaskFinisher> finisher)
      : file_(std::move(file)), finisher_(std::move(finisher)) {}

  std::optional<datafile::Batch> Next() override {
    while (auto batch = file_->Next()) {
      finisher_->Finish(*batch);
      if (batch->rows->num_rows() > 0) return batch;
    }
    return std::nullopt;
  }

 private:
  std::unique_ptr<datafile::BatchStream> file_;
  std::shared_ptr<const TaskFinisher> finisher_;
};

datafile::ReadOptions CommonOptions(const TableMetadata& table, const ReadOptions& options,
                                    bool keep_dictionaries) {
  datafile::ReadOptions common{.filter = options.filter, .keep_dictionaries = keep_dictionaries};
  const Schema projection = options.projection.value_or(options.schema);
  arrow::FieldVector columns;
  for (const Field& column : projection.columns()) {
    columns.push_back(ToArrowField(column));
    AddDefaults(column, common.defaults);
  }
  for (const MetadataColumn column : options.metadata_columns) {
    columns.push_back(ToArrowField(column));
  }
  common.schema = arrow::schema(std::move(columns));
  const auto mapping = table.properties.find(std::string(kNameMappingProperty));
  if (mapping != table.properties.end()) {
    common.names = ToFieldNames(NameMapping::FromJson(mapping->second).fields);
  }
  return common;
}

// An equality delete may name a column that has been dropped since.
std::vector<Schema> KeySchemas(const TableMetadata& table, const Schema& scanned) {
  std::vector<Schema> schemas = table.schemas;
  std::ranges::stable_sort(schemas, std::greater(), &Schema::schema_id);
  schemas.insert(schemas.begin(), scanned);
  return schemas;
}

// Recorded sizes can be too small, and some writers record a row group's offset past its
// dictionary. So a range that reaches either end of the file as recorded is open there.
void SetRange(const FileScanTask& task, datafile::ReadOptions& options) {
  const DataFile& file = *task.file;
  int64_t end = 0;
  if (task.start < 0 || task.length < 0 || __builtin_add_overflow(task.start, task.length, &end)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("a task of {} has an invalid range", file.file_path));
  }
  const bool has_offsets = file.split_offsets && !file.split_offsets->empty();
  const int64_t first = has_offsets ? file.split_offsets->front() : 0;
  const bool is_whole = task.start == 0 && end >= file.file_size_in_bytes && file.record_count > 0;
  if (is_whole) return;
  const auto widen = [&](int64_t offset) {
    if (offset >= file.file_size_in_bytes) return std::numeric_limits<int64_t>::max();
    return offset <= first ? 0 : offset;
  };
  options.start = widen(task.start);
  options.end = widen(end);
}

}  // namespace

std::unique_ptr<datafile::BatchStream> TaskRows::ReadGroup(size_t index) const {
  return std::make_unique<TaskStream>(file_.ReadGroup(index), finisher_);
}

std::unique_ptr<datafile::BatchStream> TaskRows::ReadAll() const {
  return std::make_unique<TaskStream>(file_.ReadAll(), finisher_);
}

TaskScanner::TaskScanner(FileSystem& fs, const TableMetadata& table, const ReadOptions& options,
                         bool keep_dictionaries)
    : fs_(fs),
      specs_(table.partition_specs),
      filter_rows_(options.filter_rows),
      common_(CommonOptions(table, options, keep_dictionaries)),
      deletes_(fs, KeySchemas(table, options.schema), common_.names, options.delete_cache_bytes) {
  for (const int id : options.filter.FieldIds()) filter_fields_.emplace_back(options.schema, id);
}

TaskRows TaskScanner::Open(const FileScanTask& task) const {
  if (!task.file || task.file->content != FileContent::kData) {
    throw Error(codes::kInvalidArgument, "a task has no data file");
  }
  datafile::ReadOptions options = common_;
  SetRange(task, options);
  options.constants = Constants(*task.file);
  options.deleted = deletes_.Positions(task);
  auto finisher = std::make_shared<TaskFinisher>(task, deletes_.Equalities(task), filter_fields_,
                                                 filter_rows_, options);
  return {datafile::Reader(fs_, task.file->file_path, RowFormat(*task.file), std::move(options)),
          std::move(finisher)};
}

std::map<int, Datum> TaskScanner::Constants(const DataFile& file) const {
  const auto spec = std::ranges::find(specs_, file.spec_id, &PartitionSpec::spec_id);
  if (spec == specs_.end() || spec->fields.size() != file.partition.size()) {
    throw Error(codes::kCorrupt, fmt::format("the partition of {} does not fit a spec {}",
                                             file.file_path, file.spec_id));
  }
  // The nulls are filled in for each batch.
  std::map<int, Datum> constants = {
      {std::to_underlying(MetadataColumn::kFile), file.file_path},
      {std::to_underlying(MetadataColumn::kSpecId), file.spec_id},
      {std::to_underlying(MetadataColumn::kPos), Datum()},
      {std::to_underlying(MetadataColumn::kRowId), Datum()},
      {std::to_underlying(MetadataColumn::kLastUpdatedSequenceNumber), Datum()}};
  for (size_t i = 0; i < spec->fields.size(); ++i) {
    if (spec->fields[i].transform.kind == Transform::Kind::kIdentity) {
      constants.emplace(spec->fields[i].source_id, file.partition[i]);
    }
  }
  return constants;
}

}  // namespace lakepact::iceberg
