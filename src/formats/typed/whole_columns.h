#pragma once

#include <memory>
#include <vector>

#include "formats/datafile/format_reader.h"
#include "formats/typed/grouped_adapter.h"

namespace lakepact::source {

/// Reads whole top-level columns through the reader that a table's data files use.
class WholeColumns : public GroupedFile {
 public:
  explicit WholeColumns(std::unique_ptr<datafile::FormatReader> reader);

  const arrow::Schema& schema() const final { return *schema_; }
  const std::vector<datafile::Group>& groups() const final { return reader_->groups(); }
  std::unique_ptr<datafile::GroupDecoder> Decode(size_t group,
                                                 const std::vector<int>& columns) const final;

 protected:
  const datafile::FormatReader& reader() const { return *reader_; }

 private:
  std::unique_ptr<datafile::FormatReader> reader_;
  datafile::StoredField root_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace lakepact::source
