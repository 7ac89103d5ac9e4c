#include "lake/paimon/lsm/file_stream.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <optional>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::lsm {
namespace {

class ChainReader {
 public:
  ChainReader(paimon::DataFiles data, FileChain chain)
      : data_(std::move(data)), chain_(std::move(chain)) {}

  std::shared_ptr<arrow::RecordBatch> Next() {
    while (index_ < chain_.files.size()) {
      const size_t index = index_;
      const std::optional<datafile::Batch> batch = ReadBatch(*chain_.files[index]);
      if (batch) return chain_.convert ? chain_.convert(index, *batch) : batch->rows;
    }
    return nullptr;
  }

 private:
  std::optional<datafile::Batch> ReadBatch(const paimon::ManifestEntry& entry) {
    if (!stream_) {
      stream_ = data_.Open(entry, chain_.options(index_)).ReadAll();
      rows_left_ = entry.file.row_count;
    }
    std::optional<datafile::Batch> batch = stream_->Next();
    if (batch) rows_left_ -= batch->rows->num_rows();
    if (batch && rows_left_ > 0) return batch;
    if (rows_left_ != 0 || stream_->Next()) {
      throw Error(codes::kCorrupt,
                  fmt::format("{} does not have the {} rows that its manifest says",
                              data_.paths().FilePath(entry), entry.file.row_count));
    }
    stream_.reset();
    ++index_;
    return batch;
  }

  paimon::DataFiles data_;
  FileChain chain_;
  size_t index_ = 0;
  std::unique_ptr<datafile::BatchStream> stream_;
  int64_t rows_left_ = 0;
};

}  // namespace

RunStream ReadChain(paimon::DataFiles data, FileChain chain) {
  return [reader = std::make_shared<ChainReader>(std::move(data), std::move(chain))] {
    return reader->Next();
  };
}

}  // namespace lakepact::lsm
