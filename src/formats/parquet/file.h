#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/parquet/row_group.h"
#include "formats/parquet/seal.h"
#include "lakepact/file_system.h"

namespace parquet {
class FileMetaDataBuilder;
}  // namespace parquet

namespace lakepact::datafile {

/// One file under construction. Destroying it without a successful `Close` removes it.
class ParquetFile {
 public:
  /// `encoder` must outlive the file.
  ParquetFile(FileSystem& fs, std::string path, const RowGroupEncoder& encoder);
  ~ParquetFile();

  void Append(const RowGroup& group);
  int64_t size() const { return written_.size; }

  /// The file is durable on return. The result's partition is left empty.
  WrittenFile Close();

 private:
  void Write(std::string_view bytes);

  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  Sealer sealer_;
  WrittenFile written_;
  int row_groups_ = 0;
};

}  // namespace lakepact::datafile
