#include "lake/paimon/table/append_files.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/lsm/file_entry.h"
#include "lake/paimon/table/absent_marks.h"
#include "lake/paimon/table/columns.h"
#include "support/columnar/status.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {

AppendFiles::AppendFiles(const Binding& binding, const WriteOptions& options)
    : binding_(binding),
      marks_absent_(options.may_lack_columns),
      scope_(options.partition, NeutralSchema(binding.schema)),
      writer_(std::make_unique<datafile::PartitionedWriter>(binding.store.fs(),
                                                            FileOptions(options.memory_limit))) {}

AppendFiles::~AppendFiles() {
  writer_.reset();
  if (keep_files_) return;
  for (const std::string& path : paths_) io::TryDelete(binding_.store.fs(), path);
}

void AppendFiles::Add(const arrow::RecordBatch& batch, const BatchRole& role) {
  BatchPtr rows = binding_.conformer.Conform(batch);
  if (marks_absent_) {
    rows = columnar::Unwrap(rows->AddColumn(rows->num_columns(), "_ABSENT",
                                            MarkAbsent(binding_, role, rows->num_rows())));
  }
  writer_->Write(rows,
                 {.input = static_cast<int>(role.position >> kRowBits), .row = role.position});
}

// The sort is stable, because a run that reads this table takes the files of one input in this
// order.
void AppendFiles::Finish() {
  files_ = writer_->Finish();
  std::ranges::stable_sort(files_, std::less(), &datafile::WrittenFile::partition);
}

Deliveries AppendFiles::FindDeliveries() const {
  Deliveries deliveries;
  for (const datafile::WrittenFile& file : files_) {
    const std::string name(io::BaseName(file.path));
    deliveries.runs[name] = file.inputs;
    for (const auto& [column, rows] : file.marked) {
      deliveries.gaps[name][binding_.schema.fields[column].id] = rows;
    }
  }
  return deliveries;
}

paimon::CommitRequest AppendFiles::Request(bool overwrite) const {
  paimon::CommitRequest request;
  std::vector<std::vector<Datum>> partitions;
  for (const datafile::WrittenFile& file : files_) {
    paimon::DataFileMeta meta = lsm::DescribeFile(file, binding_.schema.id);
    binding_.stats.Write(lsm::ToPaimonStats(file.columns), meta);
    request.added.push_back(
        {.partition = paimon::SerializeRow(file.partition, binding_.paths.partition_types()),
         .file = std::move(meta)});
    partitions.push_back(file.partition);
  }
  if (overwrite) request.replaced = scope_.Replaced(partitions);
  return request;
}

datafile::WriterOptions AppendFiles::FileOptions(int64_t memory_limit) {
  return {
      .schema = binding_.conformer.file_schema(),
      .partition_columns = ColumnIndexes(binding_.schema.fields, binding_.schema.partition_keys),
      .new_path = [this](const std::vector<Datum>& partition) { return NewPath(partition); },
      .compression = binding_.settings.compression,
      .compression_level = binding_.settings.compression_level,
      .target_file_size = binding_.settings.target_file_size,
      .memory_limit = memory_limit,
      .has_marks = marks_absent_};
}

std::string AppendFiles::NewPath(const std::vector<Datum>& partition) {
  scope_.Require(partition);
  const std::string folder = binding_.paths.BucketDirectory(partition, 0);
  const std::lock_guard lock(mutex_);
  return paths_.emplace_back(io::Join(
      folder, fmt::format("{}{}-{}.parquet", binding_.settings.file_prefix, uuid_, paths_.size())));
}

}  // namespace lakepact::table
