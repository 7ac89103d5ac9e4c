#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::source {

enum class Format { kCsv, kTsv, kJson, kJsonLines, kParquet };

/// Asks a JSON input for the text of each record, in place of a column. No key is spelt so.
inline constexpr std::string_view kWholeRecord = "\xFF";

/// A record that could not be split into values, such as a ragged CSV line. It keeps its place in
/// the batch, with nulls in every column.
struct MalformedRow {
  int64_t index = 0;
  /// Holds no value from the data.
  std::string reason;
  std::string text;
};

/// Rows of one input, in order.
struct Batch {
  /// An index into `Source::inputs()`.
  int input = 0;
  /// The number of the first row among the input's records, from 1.
  int64_t first_row = 1;
  int64_t rows = 0;
  /// One per column asked for; null where the input lacks it. Text formats give utf8 arrays that
  /// may hold invalid UTF-8, with nested values as JSON text. Typed formats give their own types,
  /// perhaps dictionary-encoded.
  std::vector<std::shared_ptr<arrow::Array>> columns;
  /// In row order.
  std::vector<MalformedRow> malformed;
  /// Each row's number, if records between them are left out; otherwise empty.
  std::vector<int64_t> row_numbers;
  /// Empty, or for each column the rows whose record lacks it, as a JSON record may. They are null.
  std::vector<std::vector<int32_t>> lacking;
  /// The same for transformed rows that lack a column because their record has only some of those
  /// that it is computed from.
  std::vector<std::vector<int32_t>> incomplete;

  int64_t RowNumber(int64_t index) const {
    return row_numbers.empty() ? first_row + index : row_numbers[index];
  }
};

/// One file of a source.
struct Input {
  std::string path;
  /// Its size in bytes, as stored.
  int64_t size = 0;
  /// Its own column names. A format without a header, such as JSON, has them only after a scan.
  std::vector<std::string> columns;
  /// False while `columns` is unknown, and for an input with neither a header nor a record.
  bool columns_known = false;
  Format format = Format::kCsv;
  /// Names it from any working directory, as the quarantine's `_source` does.
  std::string location;
  /// Of its bytes, once `Source::Fingerprint` has been called. A table's files have none.
  std::string digest;
  /// It is a table's file, and some of its rows were delivered without some of the columns.
  bool has_gaps = false;

  bool is_json() const { return format == Format::kJson || format == Format::kJsonLines; }
  /// Its batches may have `Batch::lacking` rows.
  bool records_may_lack() const { return has_gaps || is_json(); }
};

/// One pass over a source. Thread-safe: each worker takes batches until none is left.
class Scan {
 public:
  virtual ~Scan() = default;

  /// One worker's end of the scan.
  class Reader {
   public:
    virtual ~Reader() = default;
    /// Decodes the next batch on the calling thread; false at the end. It never waits for another
    /// reader's next call. Throws Error with kCorrupt or kIo, naming the file.
    virtual bool Next(Batch& batch) = 0;
  };

  virtual std::unique_ptr<Reader> NewReader() = 0;
  /// The share of the source that has been handed out, from 0 to 1.
  virtual double progress() const = 0;
};

/// Rows that can be read more than once, with the same numbering each time.
class Source {
 public:
  virtual ~Source() = default;

  /// Do not call while a scan is running.
  virtual const std::vector<Input>& inputs() const = 0;
  /// Starts a pass over `columns`, matched by name. The source must outlive the scan.
  virtual std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) = 0;
  /// A digest of the inputs' bytes, whatever their names and order.
  virtual std::string Fingerprint() = 0;
};

}  // namespace lakepact::source
