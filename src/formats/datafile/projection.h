#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <string>
#include <vector>

#include "formats/datafile/format_reader.h"
#include "formats/datafile/reader.h"

namespace lakepact::datafile {

/// How one wanted field is made.
struct FieldPlan {
  std::shared_ptr<arrow::Field> field;
  /// Null if the file does not supply it.
  const StoredField* source = nullptr;
  /// The place of `source` in its decoded parent.
  size_t place = 0;
  /// Without a source: the value of every row. `scalar` is null for null.
  Datum constant;
  std::shared_ptr<arrow::Scalar> scalar;
  std::vector<FieldPlan> children;
};

/// Matches a wanted schema to a file's fields, and reshapes decoded rows to it. Thread-safe.
class Projection {
 public:
  Projection(std::string path, const FormatReader& file, const ReadOptions& options);
  Projection(const Projection&) = delete;
  Projection& operator=(const Projection&) = delete;

  /// The file's fields, of which those to decode are selected.
  const StoredField& stored() const { return stored_; }
  bool reads_columns() const { return stored_.selected; }

  /// `decoded` is null if no columns are read.
  std::shared_ptr<arrow::RecordBatch> Apply(const arrow::RecordBatch* decoded, int64_t rows) const;

  /// What is known of a wanted field in one group of `file`.
  ValueRange Range(const FormatReader& file, size_t group, int field_id) const;

 private:
  std::string path_;
  std::shared_ptr<arrow::Schema> schema_;
  bool keep_dictionaries_;
  StoredField stored_;
  std::vector<FieldPlan> columns_;
};

}  // namespace lakepact::datafile
