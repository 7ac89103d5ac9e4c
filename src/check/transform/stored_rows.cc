#include "check/transform/stored_rows.h"

#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>

#include "check/transform/source_table.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/sql/batch_query.h"

namespace lakepact::transform {
namespace {

using sql::kPosition;

constexpr int64_t kBatchRows = 16384;

// Types that Arrow lacks, or gives another meaning.
bool NeedsText(std::string_view type) {
  return std::ranges::any_of(
      Split("INTERVAL,BIT,ENUM,UNION,UUID,JSON,UHUGEINT,BIGNUM,TIME WITH,VARIANT", ','),
      [&](std::string_view name) { return type.contains(name); });
}

int64_t IntegerAt(const arrow::Array& array, int64_t row) {
  return array.data()->GetValues<int64_t>(1)[row];
}

}  // namespace

class StoredRows::RangeScan final : public source::Scan {
 public:
  RangeScan(const StoredRows& rows, std::vector<std::string> names) : rows_(rows) {
    names.emplace_back(kMalformed);
    for (const std::string& name : names) {
      const auto found = std::ranges::find_if(rows.columns_, [&](const Described& column) {
        return EqualsIgnoreAsciiCase(column.name, name);
      });
      present_.push_back(found != rows.columns_.end());
      if (!present_.back()) continue;
      const std::string column = fmt::format("c{}", found - rows.columns_.begin());
      select_ += ", " + (NeedsText(found->type) ? AsText(column, found->type) : column);
    }
  }

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<RangeReader>(*this); }

  double progress() const override {
    return std::min(1.0,
                    static_cast<double>(next_) / static_cast<double>(rows_.ranges_.size() + 1));
  }

 private:
  class RangeReader final : public Reader {
   public:
    explicit RangeReader(RangeScan& scan) : scan_(scan), connection_(scan.rows_.database_) {}

    bool Next(source::Batch& batch) override {
      const size_t index = scan_.next_++;
      if (index >= scan_.rows_.ranges_.size()) return false;
      const Range& range = scan_.rows_.ranges_[index];
      const arrow::ArrayVector arrays = Fetch(range);
      batch = {.input = range.input,
               .first_row = scan_.rows_.rows_before_ + range.start + 1,
               .rows = range.rows};
      for (int64_t i = 0; i < range.rows; ++i) {
        batch.row_numbers.push_back(IntegerAt(*arrays[0], i) % (int64_t{1} << kInputShift));
      }
      size_t next = 1;
      for (const bool present : scan_.present_) {
        batch.columns.push_back(present ? arrays[next++] : nullptr);
      }
      if (const columnar::ArrayPtr& text = batch.columns.back()) {
        const columnar::ValueBytes values(*text);
        for (int64_t i = 0; i < range.rows; ++i) {
          if (!text->IsValid(i)) continue;
          batch.malformed.push_back({.index = i, .text = std::string(values[i])});
        }
      }
      batch.columns.pop_back();
      return true;
    }

   private:
    arrow::ArrayVector Fetch(const Range& range) {
      std::vector<arrow::ArrayVector> chunks;
      connection_.Query(
          fmt::format("SELECT {}{} FROM {} WHERE rowid >= {} AND rowid < {}", kPosition,
                      scan_.select_, scan_.rows_.table_, range.start, range.start + range.rows),
          {}, [&](const arrow::RecordBatch& rows) {
            chunks.resize(rows.num_columns());
            for (int i = 0; i < rows.num_columns(); ++i) {
              chunks[i].push_back(rows.column(i));
            }
            return true;
          });
      arrow::ArrayVector arrays;
      for (const arrow::ArrayVector& column : chunks) {
        arrays.push_back(columnar::Unwrap(arrow::Concatenate(column)));
      }
      if (arrays.empty() || arrays[0]->length() != range.rows) {
        throw Error(codes::kInternal, "the SQL engine numbered the stored rows with gaps");
      }
      return arrays;
    }

    RangeScan& scan_;
    sql::Connection connection_;
  };

  const StoredRows& rows_;
  std::vector<bool> present_;
  std::string select_;
  std::atomic<size_t> next_ = 0;
};

StoredRows::StoredRows(sql::Database& database, source::Source& origin, std::string table,
                       std::string from, std::vector<Described> columns, int64_t rows_before)
    : database_(database),
      origin_(origin),
      table_(std::move(table)),
      from_(std::move(from)),
      columns_(std::move(columns)),
      rows_before_(rows_before) {
  Create("LIMIT 0");
}

// The table has names of its own, so that no column hides `rowid`.
void StoredRows::Create(std::string_view tail) {
  std::string select;
  for (size_t i = 0; i < columns_.size(); ++i) {
    select += fmt::format(", source.{} AS c{}", sql::QuoteIdentifier(columns_[i].name), i);
  }
  sql::Connection(database_).Execute(
      fmt::format("CREATE OR REPLACE TABLE {} AS SELECT {}{} FROM {} AS source {}", table_,
                  kPosition, select, from_, tail));
}

void StoredRows::Fill() {
  Create("ORDER BY 1");
  ranges_.clear();
  int64_t start = 0;
  sql::Connection(database_).Query(
      fmt::format("SELECT {} >> {}, count(*) FROM {} GROUP BY 1 ORDER BY 1", kPosition, kInputShift,
                  table_),
      {}, [&](const arrow::RecordBatch& counts) {
        for (int64_t i = 0; i < counts.num_rows(); ++i) {
          const auto input = static_cast<int>(IntegerAt(*counts.column(0), i));
          for (const int64_t end = start + IntegerAt(*counts.column(1), i); start < end;) {
            ranges_.push_back({input, start, std::min(kBatchRows, end - start)});
            start += ranges_.back().rows;
          }
        }
        return true;
      });
  rejected_.assign(start, false);
}

void StoredRows::Reject(const source::Batch& batch, const columnar::Rows& rows) {
  const std::lock_guard lock(mutex_);
  for (const int32_t row : rows) rejected_[batch.first_row - rows_before_ - 1 + row] = true;
}

int64_t StoredRows::remaining_rows() const { return std::ranges::count(rejected_, false); }

std::string StoredRows::Remaining() {
  const auto schema = arrow::schema({arrow::field("id", arrow::int64())});
  const auto start = [this, schema](const std::vector<int>& /*columns*/) {
    return [this, schema]() -> sql::BatchReader {
      return [this, schema, next = int64_t{0}]() mutable -> std::shared_ptr<arrow::RecordBatch> {
        std::vector<int64_t> ids;
        for (; next < std::ssize(rejected_) && std::ssize(ids) < kBatchRows; ++next) {
          if (rejected_[next]) ids.push_back(next);
        }
        const int64_t count = std::ssize(ids);
        if (count == 0) return nullptr;
        return arrow::RecordBatch::Make(schema, count,
                                        {std::make_shared<arrow::Int64Array>(
                                            count, arrow::Buffer::FromVector(std::move(ids)))});
      };
    };
  };
  std::string select;
  for (size_t i = 0; i < columns_.size(); ++i) {
    select += fmt::format("kept.c{} AS {}, ", i, sql::QuoteIdentifier(columns_[i].name));
  }
  return fmt::format("SELECT {}{} FROM {} AS kept ANTI JOIN {} AS gone ON kept.rowid = gone.id",
                     select, kPosition, table_,
                     database_.AddSource({.schema = schema, .scan = start, .estimated_rows = 1}));
}

std::unique_ptr<source::Scan> StoredRows::StartScan(std::vector<std::string> columns) {
  return std::make_unique<RangeScan>(*this, std::move(columns));
}

}  // namespace lakepact::transform
