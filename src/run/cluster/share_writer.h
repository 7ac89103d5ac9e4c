#pragma once

#include <memory>

#include "run/cluster/executor.h"
#include "run/cluster/table_order.h"

namespace lakepact::distributed {

/// Takes a task's rows for one table. It writes an append table's files itself, and sends a key
/// table's rows to the address of the writer of their bucket.
class ShareWriter {
 public:
  /// The arguments outlive the result.
  static std::unique_ptr<ShareWriter> Open(const Executor& executor, const TableOrder& order);

  virtual ~ShareWriter() = default;
  /// As `table::Write::Add`.
  virtual void Add(const std::shared_ptr<arrow::RecordBatch>& rows,
                   const table::BatchRole& role) = 0;
  virtual NewFiles Finish() = 0;
};

/// Where a key table's rows go depends on the base of the order.
bool RoutesByBase(const table::Binding& binding, const table::WriteOptions& options);

}  // namespace lakepact::distributed
