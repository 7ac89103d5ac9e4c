#pragma once

// What the targets do with batches. Columns are known by their place, and hold no dictionaries.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/conform.h"
#include "lake/paimon/table/sorter.h"
#include "schemas/paimon/types.h"
#include "support/columnar/arrays.h"

namespace lakepact::target {

using columnar::ArrayPtr;
using table::BatchPtr;

BatchPtr BatchOf(const std::vector<ArrayPtr>& columns);
ArrayPtr Int64Column(std::vector<int64_t> values);
/// The values at `rows`, in that order.
ArrayPtr Pick(const ArrayPtr& values, const std::vector<int32_t>& rows);
/// The first of `values`, `count` times.
ArrayPtr Repeat(const ArrayPtr& values, int64_t count);
ArrayPtr TextColumn(const std::vector<std::string>& values);

/// As `table::Conformer`, but any column may be null, as in a row that deletes its key.
table::Conformer LenientConformer(std::vector<paimon::DataField> given,
                                  std::vector<paimon::DataField> stored);

/// Text as values of `field`. Throws Error with kSchemaMismatch, which names `where` and no value.
ArrayPtr ParseText(const paimon::DataField& field, const ArrayPtr& text, std::string_view where);
/// One value from a contract, as a column of one row. Throws as `ParseText` does.
ArrayPtr ParseConstant(const paimon::DataField& field, const std::optional<std::string>& text);

/// A point in time, and how a text column spells it.
struct Moment {
  int64_t micros = 0;
  std::string text;
};
using Moments = std::vector<std::optional<Moment>>;

/// An ISO 8601 date or timestamp; without an offset it is in UTC.
std::optional<Moment> ParseMoment(std::string_view text);
Moment Now();
/// A column of dates, timestamps or text. Throws Error with kSchemaMismatch for other text.
Moments ReadMoments(const ArrayPtr& values, std::string_view column);
/// `type` is a date, a timestamp or text.
ArrayPtr MomentColumn(const paimon::DataType& type, const Moments& moments);

/// Rows that come in any order and leave sorted, the newest of each key, in bounded memory.
class SortedRows {
 public:
  SortedRows(lsm::RowOrder order, int64_t memory_limit);

  /// Thread-safe.
  void Add(const BatchPtr& rows) { chunker_.Add(rows); }
  /// May be repeated. `drop_retractions` is as in `lsm::MergeOptions`.
  lsm::RunStream Read(std::optional<int> drop_retractions = std::nullopt);

 private:
  table::Sorter sorter_;
  table::Chunker chunker_;
};

}  // namespace lakepact::target
