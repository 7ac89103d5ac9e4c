#include "lakepact/iceberg/task_reader.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <exception>
#include <utility>

#include "lake/iceberg/read/task_scanner.h"
#include "support/columnar/status.h"

namespace lakepact::iceberg {
namespace {

class Batches final : public arrow::RecordBatchReader {
 public:
  Batches(std::shared_ptr<const TaskScanner> scanner, std::vector<FileScanTask> tasks)
      : scanner_(std::move(scanner)), tasks_(std::move(tasks)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return scanner_->schema(); }

  // A failure repeats, so that a caller cannot go on with rows missing.
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      if (status_.ok()) *batch = NextBatch();
    } catch (const std::exception& error) {
      status_ = arrow::Status::IOError(error.what());
    }
    return status_;
  }

 private:
  std::shared_ptr<arrow::RecordBatch> NextBatch() {
    for (;; rows_ = scanner_->Open(tasks_[next_task_++]).ReadAll()) {
      if (const auto batch = rows_ ? rows_->Next() : std::nullopt) return batch->rows;
      if (next_task_ == tasks_.size()) return nullptr;
    }
  }

  std::shared_ptr<const TaskScanner> scanner_;
  std::vector<FileScanTask> tasks_;
  size_t next_task_ = 0;
  std::unique_ptr<datafile::BatchStream> rows_;
  arrow::Status status_;
};

}  // namespace

TaskReader::TaskReader(FileSystem& fs, const TableMetadata& table, const ReadOptions& options)
    : scanner_(std::make_shared<TaskScanner>(fs, table, options)) {}

void TaskReader::Read(std::vector<FileScanTask> tasks, ArrowArrayStream* out) const {
  columnar::Check(
      arrow::ExportRecordBatchReader(std::make_shared<Batches>(scanner_, std::move(tasks)), out));
}

}  // namespace lakepact::iceberg
