#pragma once

#include <arrow/type_fwd.h>
#include <memory>

namespace lakepact::datafile {

/// Estimates from a sample whether the chunks, which are primitive and not dictionary-encoded,
/// repeat their values enough to pay for hashing each of them.
bool RepeatsEnough(const arrow::ArrayVector& chunks);

/// `array` with its values in place of dictionary indexes, if it has any.
std::shared_ptr<arrow::Array> Decode(const std::shared_ptr<arrow::Array>& array);

/// Keeps only the dictionaries that are tiny, or small beside the batch, and have no null entry.
std::shared_ptr<arrow::RecordBatch> DecodePoorDictionaries(
    std::shared_ptr<arrow::RecordBatch> batch);

/// One column of `batches`, whose dictionaries hold no nulls. Where it can stay dictionary-encoded
/// it is a single array, and its dictionary holds exactly the values in use: Parquet would store
/// an unused entry too, and that may be a value which was masked or rejected. Otherwise it is
/// decoded.
arrow::ArrayVector GatherColumn(const arrow::RecordBatchVector& batches, int index);

}  // namespace lakepact::datafile
