#pragma once

// Columns that a run fills in, such as `_source` and the time of the load.

#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "sinks/history.h"
#include "sinks/rows.h"
#include "sources/source.h"

namespace lakepact::pipeline {

struct AddedColumn {
  enum class Value { kText, kSource, kTime, kRunId };

  contract::Field field;
  Value value = Value::kText;
  /// For kText; nullopt for null.
  std::optional<std::string> text;
};

/// What the target has after the input's own columns.
struct FilledColumns {
  std::vector<AddedColumn> added;
  /// Its columns are among those `added`.
  std::optional<sink::SoftDeletes> soft_deletes;
  std::optional<sink::Dimension> dimension;
  /// The columns that the dimension fills.
  std::vector<contract::Field> version_fields;
};

/// The values of added columns in one run. Thread-safe.
class AddedValues {
 public:
  /// Throws Error with kSchemaMismatch for a value that is not of its column's type.
  AddedValues(const std::vector<AddedColumn>& columns, const std::vector<source::Input>& inputs,
              const std::string& run_id, const sink::Moment& now);

  /// `rows`, which come from the input at this index, and then the columns.
  sink::BatchPtr Extend(sink::BatchPtr rows, int input) const;

 private:
  struct Column {
    /// One, or one for each input.
    columnar::ArrayPtr values;
    bool by_input = false;
  };
  std::vector<Column> columns_;
};

}  // namespace lakepact::pipeline
