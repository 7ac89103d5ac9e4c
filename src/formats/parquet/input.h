#pragma once

// Decodes a Parquet file as it is stored. Failures are Errors that name the file and quote none of
// its values.

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/datafile/format_reader.h"
#include "lakepact/file_system.h"

namespace parquet {
class FileMetaData;
}  // namespace parquet

namespace lakepact::datafile {

struct ParquetColumns {
  /// Ascending. A nested column is decoded with only these of its leaves.
  std::vector<int> leaves;
  /// Those of them that stay dictionary-encoded where the dictionary is small.
  std::vector<int> dictionary_leaves;
  /// The units of INT96 leaves. One that has none gets a type that holds its values (see int96.h).
  std::map<int, arrow::TimeUnit::type> int96_units;
};

/// A file and its footer. Thread-safe.
class ParquetInput {
 public:
  /// A seal (see seal.h) covers the pages too and is quicker to check, so their own checksums are
  /// checked only in a file without one, or with `always_check_pages`.
  ParquetInput(std::string path, std::shared_ptr<const InputFile> file,
               bool always_check_pages = false);

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }
  const std::vector<Group>& groups() const { return groups_; }
  const parquet::FileMetaData& metadata() const { return *metadata_; }

  /// For each top-level column, which of its leaves have Parquet's type UUID.
  std::vector<std::vector<bool>> UuidLeaves() const;
  /// The same for the physical type INT96.
  std::vector<std::vector<bool>> Int96Leaves() const;

  /// What the writer noted in the footer under this key.
  std::optional<std::string> FindNote(const std::string& key) const;

  /// The decoder must not outlive this object.
  std::unique_ptr<GroupDecoder> Decode(size_t group, const ParquetColumns& columns) const;

  /// Runs `action`, and turns the library's exceptions into an Error about `part` of the file.
  void Guard(std::string_view part, const std::function<void()>& action) const;

 private:
  class Decoder;

  std::string path_;
  bool checks_pages_ = true;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Group> groups_;
};

/// Decodes every column of every row group, against every checksum, and returns the number of rows.
int64_t ReadEveryPage(const std::string& path, std::shared_ptr<const InputFile> file);

}  // namespace lakepact::datafile
