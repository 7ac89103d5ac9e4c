#include "formats/typed/whole_columns.h"

#include <arrow/type.h>
#include <utility>

namespace lakepact::source {
namespace {

// Holds the selection, which must outlive the reader's own decoder.
class SelectedDecoder final : public datafile::GroupDecoder {
 public:
  SelectedDecoder(const datafile::FormatReader& reader, size_t group, datafile::StoredField root)
      : root_(std::move(root)), decoder_(reader.Decode(group, root_, /*keep_dictionaries=*/true)) {}

  std::shared_ptr<arrow::RecordBatch> Next() override { return decoder_->Next(); }

 private:
  datafile::StoredField root_;
  std::unique_ptr<datafile::GroupDecoder> decoder_;
};

}  // namespace

WholeColumns::WholeColumns(std::unique_ptr<datafile::FormatReader> reader)
    : reader_(std::move(reader)),
      root_(reader_->Fields()),
      schema_(arrow::schema(root_.type->fields())) {}

std::unique_ptr<datafile::GroupDecoder> WholeColumns::Decode(
    size_t group, const std::vector<int>& columns) const {
  datafile::StoredField root = root_;
  root.selected = true;
  for (const int column : columns) datafile::SelectAll(root.children.at(column));
  return std::make_unique<SelectedDecoder>(*reader_, group, std::move(root));
}

}  // namespace lakepact::source
