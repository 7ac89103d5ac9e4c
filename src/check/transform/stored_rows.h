#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "check/transform/dialect.h"
#include "sources/source.h"
#include "support/columnar/arrays.h"
#include "support/sql/database.h"

namespace lakepact::transform {

/// The rows of a query, kept in the SQL engine and read as a source. A batch's `first_row` counts
/// these rows, and its `RowNumber` names the record of `origin` that each comes from.
class StoredRows final : public source::Source {
 public:
  /// `from` is a relation with `columns` and `sql::kPosition`. A column kMalformed among them marks
  /// malformed records. The arguments outlive this, which has no rows until `Fill`.
  /// The count of its rows starts after `rows_before`, so that tasks of a cluster count apart.
  StoredRows(sql::Database& database, source::Source& origin, std::string table, std::string from,
             std::vector<Described> columns, int64_t rows_before);

  void Fill();

  /// Leaves rows of one of its batches out of `Remaining`. Thread-safe.
  void Reject(const source::Batch& batch, const columnar::Rows& rows);
  /// A query for the rows that were not rejected, with the columns of `from`.
  std::string Remaining();
  int64_t remaining_rows() const;

  const std::vector<source::Input>& inputs() const override { return origin_.inputs(); }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return origin_.Fingerprint(); }

 private:
  struct Range {
    int input = 0;
    int64_t start = 0;
    int64_t rows = 0;
  };
  class RangeScan;

  void Create(std::string_view tail);

  sql::Database& database_;
  source::Source& origin_;
  std::string table_;
  std::string from_;
  std::vector<Described> columns_;
  int64_t rows_before_;
  std::vector<Range> ranges_;
  std::mutex mutex_;
  std::vector<bool> rejected_;
};

}  // namespace lakepact::transform
