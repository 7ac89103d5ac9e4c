#pragma once

// What the sinks do with batches. Columns are known by their place, and hold no dictionaries.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schemas/table/types.h"
#include "support/base/wire.h"
#include "support/columnar/arrays.h"

namespace lakepact::sink {

using columnar::ArrayPtr;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

BatchPtr BatchOf(const std::vector<ArrayPtr>& columns);
ArrayPtr Int64Column(std::vector<int64_t> values);
/// The values at `rows`, in that order.
ArrayPtr Pick(const ArrayPtr& values, const std::vector<int32_t>& rows);
/// The first of `values`, `count` times.
ArrayPtr Repeat(const ArrayPtr& values, int64_t count);
ArrayPtr TextColumn(const std::vector<std::string>& values);

/// Text as values of `field`. Throws Error with kSchemaMismatch, which names `where` and no value.
ArrayPtr ParseText(const DataField& field, const ArrayPtr& text, std::string_view where);
/// One value from a contract, as a column of one row. Throws as `ParseText` does.
ArrayPtr ParseConstant(const DataField& field, const std::optional<std::string>& text);

/// A point in time, and how a text column spells it.
struct Moment {
  int64_t micros = 0;
  std::string text;
};
LAKEPACT_WIRE(Moment, micros, text);

using Moments = std::vector<std::optional<Moment>>;

/// An ISO 8601 date or timestamp; without an offset it is in UTC.
std::optional<Moment> ParseMoment(std::string_view text);
Moment Now();
/// A column of dates, timestamps or text. Throws Error with kSchemaMismatch for other text.
Moments ReadMoments(const ArrayPtr& values, std::string_view column);
/// `type` is a date, a timestamp or text.
ArrayPtr MomentColumn(const DataType& type, const Moments& moments);

}  // namespace lakepact::sink
