#include "run/pass/row_sink.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <utility>

#include "run/pass/output_rows.h"
#include "support/base/scramble.h"

namespace lakepact::pipeline {
namespace {

sink::BatchPtr WithoutErrors(const arrow::RecordBatch& rows) {
  std::vector<columnar::ArrayPtr> columns = rows.columns();
  columnar::ArrayPtr& errors = columns[rows.schema()->GetAllFieldIndices("_errors").back()];
  errors = columnar::Nulls(errors->type(), errors->length());
  return sink::BatchOf(columns);
}

// A digest of which rows these are. It uses their record numbers, so it does not depend on how the
// input is split into batches.
uint64_t SumOfDigests(const cast::Batch& batch, const columnar::Rows& rows) {
  const int64_t input = batch.first_position() - batch.origin.first_row;
  uint64_t sum = 0;
  for (const int32_t row : rows) sum += Scramble(input + batch.origin.RowNumber(row));
  return sum;
}

// A replay compares a rejected row's place with those of the accepted ones. Empty if the accepted
// rows follow each other, or if a step has put them in an order of its own.
std::vector<int64_t> ExactPositions(const cast::Batch& batch, const Verdict& verdict) {
  const std::vector<int64_t>& numbers = batch.origin.row_numbers;
  std::vector<int64_t> positions;
  if (verdict.rejected.empty() && numbers.empty()) return positions;
  if (std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end()) return positions;
  positions.reserve(batch.rows());
  const int64_t input = batch.first_position() - batch.origin.first_row;
  auto rejected = verdict.rejected.begin();
  for (int32_t row = 0; row < batch.rows(); ++row) {
    if (rejected != verdict.rejected.end() && *rejected == row) {
      ++rejected;
    } else {
      positions.push_back(input + batch.origin.RowNumber(row));
    }
  }
  return positions;
}

}  // namespace

RowSink::RowSink(const Job& job, const std::vector<AddedColumn>& added, std::string run_id,
                 const sink::Moment& now, Output accepted, Output rejected)
    : job_(job),
      run_id_(std::move(run_id)),
      added_(added, job.source().inputs(), run_id_, now),
      absent_(job),
      accepted_(std::move(accepted)),
      rejected_(std::move(rejected)) {
  for (const source::Input& input : job.source().inputs()) locations_.push_back(input.location);
}

void RowSink::AddAccepted(const cast::Batch& batch, const Verdict& verdict) {
  if (std::ssize(verdict.rejected) == batch.rows()) return;
  table::BatchRole role = RoleOf(batch, verdict);
  if (!job_.asset().primary_key.empty()) role.positions = ExactPositions(batch, verdict);
  role.absent = absent_.In(batch, verdict);
  accepted_(added_.Extend(AcceptedRows(job_.stored_fields(), batch, verdict), batch.origin.input),
            role);
}

void RowSink::AddRejected(const cast::Batch& batch, const Verdict& verdict) {
  if (verdict.rejected.empty()) return;
  rejections_ += SumOfDigests(batch, verdict.rejected);
  if (!rejected_) return;
  const auto rows =
      QuarantinedRows(job_.source(), batch, verdict, locations_[batch.origin.input], run_id_);
  rejected_(job_.asset().execution.quarantine.include_error_reason ? rows : WithoutErrors(*rows),
            {.position = batch.first_position()});
}

}  // namespace lakepact::pipeline
