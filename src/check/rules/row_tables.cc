#include "check/rules/row_tables.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "support/columnar/select.h"

namespace lakepact::rules {
namespace {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

// The first `width` columns, of the rows whose position at `place` is not left out.
BatchPtr Remaining(const arrow::RecordBatch& rows, int place, int width, const RowSet& left_out) {
  const columnar::Rows dropped = columnar::SelectValues<int64_t>(
      *rows.column(place), [&](int64_t position) { return left_out.Contains(position); });
  arrow::FieldVector fields = rows.schema()->fields();
  arrow::ArrayVector arrays = rows.columns();
  fields.resize(width);
  arrays.resize(width);
  if (!dropped.empty()) {
    const columnar::ArrayPtr filter = columnar::AllBut(dropped, rows.num_rows());
    for (columnar::ArrayPtr& array : arrays) array = columnar::Keep(array, filter);
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)),
                                  rows.num_rows() - std::ssize(dropped), std::move(arrays));
}

}  // namespace

sql::TableSource Without(sql::TableSource numbered, std::function<const RowSet&()> left_out) {
  const int position = numbered.schema->num_fields() - 1;
  numbered.scan = [scan = std::move(numbered.scan), left_out = std::move(left_out),
                   position](std::vector<int> columns) {
    const RowSet* const hidden = &left_out();
    const auto width = static_cast<int>(columns.size());
    const auto place = static_cast<int>(std::ranges::find(columns, position) - columns.begin());
    if (place == width) columns.push_back(position);
    return [new_reader = scan(columns), hidden, place, width]() -> sql::BatchReader {
      return [read = new_reader(), hidden, place, width]() -> BatchPtr {
        while (const BatchPtr rows = read()) {
          BatchPtr kept = Remaining(*rows, place, width, *hidden);
          if (kept->num_rows() > 0) return kept;
        }
        return nullptr;
      };
    };
  };
  return numbered;
}

sql::TableSource Converted(sql::TableSource table, const std::string& column, ConvertText convert) {
  const int index = table.schema->GetFieldIndex(column);
  table.scan = [scan = std::move(table.scan), convert = std::move(convert),
                index](const std::vector<int>& columns) {
    const auto place = std::ranges::find(columns, index) - columns.begin();
    return [new_reader = scan(columns), convert, place]() -> sql::BatchReader {
      return [read = new_reader(), convert, place]() -> BatchPtr {
        BatchPtr rows = read();
        if (!rows || place == rows->num_columns()) return rows;
        arrow::FieldVector fields = rows->schema()->fields();
        arrow::ArrayVector arrays = rows->columns();
        arrays[place] = convert(arrays[place]);
        fields[place] = fields[place]->WithType(arrays[place]->type());
        return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows->num_rows(),
                                        std::move(arrays));
      };
    };
  };
  return table;
}

}  // namespace lakepact::rules
