#pragma once

// For the formats that declare their types and store rows in groups: Parquet, ORC and Avro.

#include <arrow/type_fwd.h>
#include <memory>
#include <string>
#include <vector>

#include "formats/datafile/format_reader.h"
#include "formats/input/adapter.h"

namespace lakepact::source {

/// An open file. Thread-safe.
class GroupedFile {
 public:
  virtual ~GroupedFile() = default;

  virtual const arrow::Schema& schema() const = 0;
  virtual const std::vector<datafile::Group>& groups() const = 0;
  /// `columns` are top-level fields, ascending, and at least one. The file must outlive the result.
  virtual std::unique_ptr<datafile::GroupDecoder> Decode(size_t group,
                                                         const std::vector<int>& columns) const = 0;
  /// What a decoder gave for that field, in the form in which the casts take it.
  virtual columnar::ArrayPtr Present(int /*column*/, const columnar::ArrayPtr& decoded) const {
    return decoded;
  }
};

/// Reads groups on all threads, and splits a file between its groups.
class GroupedAdapter : public Adapter {
 public:
  Heading ReadHeading(const OpenFile& file, const TextOptions& options) const final;
  std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& options,
                               const Selection& selection, Input& input) const final;
  std::vector<Part> Split(const OpenFile& file, const TextOptions& options, int64_t size,
                          Input& input) const final;

 protected:
  virtual std::unique_ptr<GroupedFile> OpenGroups(const OpenFile& file) const = 0;
};

}  // namespace lakepact::source
