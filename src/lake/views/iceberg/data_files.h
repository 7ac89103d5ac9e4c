#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/manifest.h"
#include "lake/paimon/paths.h"
#include "lake/views/iceberg/schemas.h"
#include "lakepact/iceberg/data_file.h"

namespace lakepact::publish {

/// Describes Paimon's data files to Iceberg.
class DataFiles {
 public:
  /// `location` is the view's. `schemas` must outlive this.
  DataFiles(std::string_view location, const Schemas& schemas);

  std::string Path(const paimon::ManifestEntry& entry) const { return paths_.FilePath(entry); }
  std::vector<Datum> Partition(const paimon::ManifestEntry& entry) const;
  iceberg::DataFile Convert(const paimon::ManifestEntry& entry) const;

 private:
  const Schemas* schemas_;
  paimon::DataPaths paths_;
};

}  // namespace lakepact::publish
