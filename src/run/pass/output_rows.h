#pragma once

// A judged batch as the rows of the table and of its quarantine. Both come out masked.

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "check/cast/typed_source.h"
#include "lake/write/options.h"
#include "run/pass/pass.h"
#include "schemas/table/types.h"

namespace lakepact::pipeline {

std::shared_ptr<arrow::RecordBatch> AcceptedRows(std::span<const cast::FieldRef> fields,
                                                 const cast::Batch& batch, const Verdict& verdict);

/// Where those of `rows` that were accepted lie among the `AcceptedRows`.
columnar::Rows AmongAccepted(const columnar::Rows& rows, const Verdict& verdict);

/// What a key table needs to know of the `AcceptedRows`.
table::BatchRole RoleOf(const cast::Batch& batch, const Verdict& verdict);

/// Every column as text, then `_errors`, `_source`, `_row` and `_run_id`. A column that has one of
/// those names gets `_value` added to it.
std::vector<DataField> QuarantineFields(const std::vector<contract::Field>& fields);

std::shared_ptr<arrow::RecordBatch> QuarantinedRows(const cast::TypedSource& source,
                                                    const cast::Batch& batch,
                                                    const Verdict& verdict,
                                                    std::string_view source_path,
                                                    std::string_view run_id);

}  // namespace lakepact::pipeline
