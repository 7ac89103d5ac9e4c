#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/parquet/input.h"
#include "formats/parquet/row_group.h"
#include "formats/parquet/seal.h"

namespace lakepact::datafile {

/// The row groups of a Parquet file as they are stored, so that another file can take them without
/// decoding them. Throws as `ParquetInput` does.
class StoredGroups {
 public:
  /// `encoder` is that of the other file, and must outlive this.
  StoredGroups(FileSystem& fs, const std::string& path, const RowGroupEncoder& encoder);

  const std::vector<Group>& groups() const { return input_.groups(); }

  /// Nullopt unless lakepact wrote the group as the encoder would, and its footer has all the
  /// statistics that a manifest needs.
  std::optional<RowGroup> Take(size_t index) const;

 private:
  std::string path_;
  const RowGroupEncoder& encoder_;
  std::shared_ptr<const InputFile> file_;
  ParquetInput input_;
  SealedFile sealed_;
};

}  // namespace lakepact::datafile
