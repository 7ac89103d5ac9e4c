#include "sources/files/declared_types.h"

#include <arrow/type.h>
#include <algorithm>
#include <atomic>
#include <utility>

#include "formats/input/byte_stream.h"
#include "formats/input/columns.h"
#include "formats/input/folder_columns.h"
#include "formats/parquet/input.h"
#include "sources/files/file_source.h"
#include "sources/input_scan.h"
#include "support/columnar/uuids.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

class NullRow final : public Cursor {
 public:
  NullRow(const datafile::ParquetInput& file, const std::vector<std::string>& wanted)
      : done_(std::ranges::all_of(file.groups(), [](const auto& g) { return g.rows == 0; })) {
    const std::vector<std::string> names = file.schema()->field_names();
    const std::vector<std::vector<bool>> uuids = file.UuidLeaves();
    for (const std::string& name : wanted) {
      auto& column = columns_.emplace_back();
      if (const std::optional<size_t> place = FindColumn(names, name)) {
        const auto& type = file.schema()->fields()[*place]->type();
        column =
            columnar::MarkUuids(columnar::WithoutViews(columnar::Nulls(type, 1)), uuids[*place]);
      }
    }
  }

  bool Next(Batch& batch) override {
    if (done_.exchange(true)) return false;
    batch.rows = 1;
    batch.columns = std::move(columns_);
    return true;
  }

  double progress() const override { return done_ ? 1 : 0; }

 private:
  std::atomic<bool> done_;
  arrow::ArrayVector columns_;
};

class Footers final : public Source {
 public:
  explicit Footers(FileSource& files) : files_(files), inputs_(files.inputs()) {}

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t i) {
      const datafile::ParquetInput file(inputs_[i].path, Seekable(files_.Reopen(inputs_[i])));
      return WithFolderColumns(std::make_unique<NullRow>(file, wanted), inputs_[i], wanted);
    });
  }

  std::string Fingerprint() override { return files_.Fingerprint(); }

 private:
  FileSource& files_;
  std::vector<Input> inputs_;
};

}  // namespace

std::unique_ptr<Source> ReadDeclaredTypes(FileSource& files) {
  const auto is_parquet = [](const Input& input) {
    return input.format == formats::Format::kParquet;
  };
  if (!std::ranges::all_of(files.inputs(), is_parquet)) return nullptr;
  return std::make_unique<Footers>(files);
}

}  // namespace lakepact::source
