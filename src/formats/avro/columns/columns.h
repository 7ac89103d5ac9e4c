#pragma once

// Avro records as Arrow columns. Bad input throws Error with kCorrupt, without the file's name.

#include <arrow/type_fwd.h>
#include <memory>

#include "formats/avro/decoder.h"
#include "formats/avro/schema.h"
#include "formats/datafile/format_reader.h"

namespace lakepact::datafile {

/// The columns of `record`, with their field ids. An enum and a decimal of more than 38 digits
/// become text. So does a union of several plain types, unless all are integers or all are floats.
/// Any other union of several types becomes an empty Arrow union, which promotes to no other type.
std::shared_ptr<arrow::Schema> ToArrowSchema(const avro::Type& record);

/// Collects the selected fields of records.
class AvroColumns {
 public:
  /// `root` describes `ToArrowSchema(record)`. `record` must outlive this object.
  AvroColumns(const avro::Type& record, const StoredField& root);
  ~AvroColumns();

  void Append(avro::Decoder& in);
  /// The records since the last call.
  std::shared_ptr<arrow::RecordBatch> Finish();

 private:
  class Column;
  const avro::Type& record_;
  std::unique_ptr<Column> root_;
};

}  // namespace lakepact::datafile
