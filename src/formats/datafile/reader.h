#pragma once

// Reads one data file as batches of a wanted schema. Failures are Errors that name the file:
// kNotFound, kIo, kCorrupt, or kUnsupported for a column that cannot become its wanted type.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"
#include "lakepact/datum.h"
#include "lakepact/file_system.h"
#include "lakepact/predicate.h"
#include "support/columnar/arrays.h"

namespace roaring {
class Roaring64Map;
}  // namespace roaring

namespace lakepact::datafile {

/// Positions of rows in one file, from 0.
using RowPositions = roaring::Roaring64Map;

/// Gives an id to the file's field that has one of `names`.
struct FieldName {
  std::optional<int> id;
  std::vector<std::string> names;
  /// A struct's fields; `element` for a list; `key` and `value` for a map.
  std::vector<FieldName> children;
};

struct ReadOptions {
  /// Each field of a struct, at any depth, has its id under the metadata key `PARQUET:field_id`;
  /// one without is matched by its name. Elements, keys and values are matched by their place.
  /// With no columns, batches only count rows.
  std::shared_ptr<arrow::Schema> schema;
  /// For a file that stores no ids.
  std::optional<std::vector<FieldName>> names;
  /// Uses `names` even if the file stores ids.
  bool ignore_stored_ids = false;
  /// By id, the values of primitive fields that the file does not store under that id, such as
  /// partition values. They go before `names`.
  std::map<int, Datum> constants;
  /// By id, the values of primitive fields that the file lacks. Any other missing field is null,
  /// or an error if it may not be.
  std::map<int, Datum> defaults;
  /// Only the groups that begin in this range of bytes are read.
  int64_t start = 0;
  int64_t end = std::numeric_limits<int64_t>::max();
  /// Skips the Parquet row groups in which no row can pass, going by the fields of `schema`. The
  /// other groups come whole; `MatchingRows` tests their rows.
  Predicate filter;
  /// Rows to leave out.
  std::shared_ptr<const RowPositions> deleted;
  /// A top-level text column may then be dictionary-encoded, with int32 indexes, in any batch.
  bool keep_dictionaries = false;
};

/// Consecutive rows of a file, less those that were dropped.
struct Batch {
  std::shared_ptr<arrow::RecordBatch> rows;
  /// Where the run begins, counted from the start of the file.
  int64_t first_position = 0;
  /// Counted from `first_position`.
  columnar::Rows dropped;

  /// The position in the file of each of `rows`, as an int64 array.
  columnar::ArrayPtr Positions() const;
  /// Leaves out more rows, given as indexes into `rows`.
  void Drop(const columnar::Rows& indexes);
};

/// Batches in the order of the file. For one thread at a time.
class BatchStream {
 public:
  virtual ~BatchStream() = default;
  /// Nullopt at the end. No batch is empty.
  virtual std::optional<Batch> Next() = 0;
};

/// A file's wanted groups of rows: Parquet row groups, ORC stripes, or runs of Avro blocks.
/// Thread-safe, so each thread can read a group of its own. Copies and streams share the open file.
class Reader {
 public:
  /// Reads the footer, which it finds by the file's real size. `format` is Parquet, ORC or Avro.
  Reader(FileSystem& fs, const std::string& path, formats::Format format, ReadOptions options);

  /// The groups that are left to read after the range and the filter.
  size_t group_count() const;
  std::unique_ptr<BatchStream> ReadGroup(size_t index) const;
  /// Those groups, one after another.
  std::unique_ptr<BatchStream> ReadAll() const;

 private:
  struct State;
  class Stream;
  std::shared_ptr<const State> state_;
};

}  // namespace lakepact::datafile
