#pragma once

// Rows into a table without a contract: the table's own types are the only rules.

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "run/pass/row_sink.h"
#include "run/pass/write_secrets.h"
#include "schemas/table/periods.h"
#include "schemas/table/types.h"
#include "sources/source.h"

namespace lakepact::pipeline {

struct PlainOptions {
  /// The table's columns and key.
  std::vector<DataField> fields;
  std::vector<std::string> primary_keys;
  /// `fields` lack the derived ones, which are ignored if the input has them.
  table::PartitionColumns partitions;
  /// The same columns with their masks, and the secrets of those, which must not be null.
  std::vector<contract::Field> masked_fields;
  WriteSecrets* secrets = nullptr;
  /// As in `rules::Changes`.
  std::string op_column;
  std::vector<std::string> order_columns;
  std::vector<std::string> spelled_columns;
  contract::InputSpelling spelling;
  /// Those of the run, as `NoteDecimalMark` takes them. Must not be null.
  std::map<std::string, std::string>* properties = nullptr;
  std::function<void(double)> progress;
  const std::atomic<bool>* cancelled = nullptr;
};

/// For `WriteOptions::may_lack_columns`.
bool MayLackColumns(const source::Source& source, const std::vector<DataField>& fields);

/// Casts every row of `source` to the table's columns, masks it, hands it to `write`, and returns
/// how many there were. A column or a value that does not fit is an error in `findings`, and
/// the rows must then not be committed.
int64_t LoadPlain(source::Source& source, const PlainOptions& options, const RowSink::Output& write,
                  Diagnostics& findings);

}  // namespace lakepact::pipeline
