#include "check/dialect/engine.h"

#include <arrow/record_batch.h>
#include <utility>

#include "support/columnar/select.h"

namespace lakepact::dialect {

const std::vector<Column>& Engine::Describe(const std::string& query) {
  if (const auto known = described_.find(query); known != described_.end()) return known->second;
  std::vector<Column> columns;
  connection_.Query("DESCRIBE " + query, {}, [&](const arrow::RecordBatch& batch) {
    const columnar::ValueBytes names(*batch.column(0));
    const columnar::ValueBytes types(*batch.column(1));
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      columns.push_back({std::string(names[row]), SqlType::Named(std::string(types[row]))});
    }
    return true;
  });
  return described_[query] = std::move(columns);
}

void Engine::Define(const std::string& name, const std::shared_ptr<arrow::DataType>& result,
                    sql::ColumnFunction function) {
  if (defined_.insert(name).second)
    connection_.AddColumnFunction(name, result, std::move(function));
}

}  // namespace lakepact::dialect
