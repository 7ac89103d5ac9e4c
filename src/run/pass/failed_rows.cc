#include "run/pass/failed_rows.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>

#include "contract/masks.h"
#include "run/pass/job.h"
#include "run/pass/output_rows.h"
#include "schemas/arrow/types.h"
#include "support/columnar/ipc.h"
#include "support/secrets/secrets.h"

namespace lakepact::pipeline {
namespace {

// Otherwise a check would lack its secret only on the day on which a row fails.
void RequireSecretsOf(const contract::Field& field) {
  if (field.mask == contract::Mask::kNone) {
    std::ranges::for_each(field.type.children, RequireSecretsOf);
  } else if (!field.already_masked && field.type.kind == contract::TypeKind::kString) {
    const auto secret = table::SecretOf(contract::kMaskNames[std::to_underlying(field.mask)]);
    if (secret) table::RequireSecret(*secret);
  }
}

}  // namespace

class FailedRows::Reader final : public arrow::RecordBatchReader {
 public:
  explicit Reader(std::shared_ptr<const FailedRows> rows)
      : rows_(std::move(rows)), next_(rows_->batches_.begin()) {}

  std::shared_ptr<arrow::Schema> schema() const override { return rows_->schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    *batch = nullptr;
    if (next_ == rows_->batches_.end()) return arrow::Status::OK();
    const auto [offset, length] = (next_++)->second;
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes,
                          arrow::AllocateBuffer(static_cast<int64_t>(length)));
    try {
      rows_->spill_.value().Read(offset, bytes->mutable_span_as<std::byte>());
      *batch = columnar::FromIpc(std::move(bytes));
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
    return arrow::Status::OK();
  }

 private:
  std::shared_ptr<const FailedRows> rows_;
  decltype(batches_)::const_iterator next_;
};

FailedRows::FailedRows(const Job& job) : fields_(QuarantineFields(job.input_fields())) {
  std::ranges::for_each(job.input_fields(), RequireSecretsOf);
  fields_.pop_back();
  arrow::FieldVector columns;
  columns.reserve(fields_.size());
  for (const DataField& field : fields_) {
    columns.push_back(arrow::field(field.name, ToArrowType(field.type)));
  }
  schema_ = arrow::schema(std::move(columns));
}

void FailedRows::Add(const Job& job, const cast::Batch& batch, Verdict verdict) {
  verdict.RejectRepeats();
  if (verdict.rejected.empty()) return;
  const std::string& location = job.source().inputs()[batch.origin.input].location;
  std::vector<columnar::ArrayPtr> columns =
      QuarantinedRows(job.source(), batch, verdict, location, /*run_id=*/"")->columns();
  columns.pop_back();
  const auto rows =
      arrow::RecordBatch::Make(schema_, std::ssize(verdict.rejected), std::move(columns));
  const std::shared_ptr<arrow::Buffer> bytes = columnar::ToIpc(*rows, /*expected_bytes=*/0);
  const std::scoped_lock lock(mutex_);
  if (!spill_) spill_.emplace();
  batches_.emplace(batch.first_position(),
                   std::pair(spill_->Append(bytes->span_as<std::byte>()), bytes->size()));
  size_ += rows->num_rows();
}

std::shared_ptr<arrow::RecordBatchReader> FailedRows::Read(std::shared_ptr<const FailedRows> rows) {
  return std::make_shared<Reader>(std::move(rows));
}

}  // namespace lakepact::pipeline
