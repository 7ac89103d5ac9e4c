#pragma once

#include <gtest/gtest.h>
#include <map>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/iceberg/manifest.h"
#include "lakepact/iceberg/table_metadata.h"
#include "support/temp_dir.h"

namespace lakepact::publish {

DataField Column(int id, std::string name, std::string_view type);

/// The Paimon table `(part STRING, n INT)`, partitioned by `part`. Its data files exist only in
/// its manifests.
class TestTable {
 public:
  explicit TestTable(const paimon::Options& options = {});

  /// Commits a file whose only value of `n` is `n`; an overwrite replaces its partition.
  void Commit(const std::string& part, int n, bool overwrite = false);
  void StoreSchema();
  /// Deletes the newer snapshots, as Java does.
  void RollBack(int64_t id);

  std::string Publish();
  /// The version that the hint names.
  iceberg::TableMetadata View();
  std::vector<iceberg::ManifestFile> Manifests();
  std::map<std::string, iceberg::DataFile> LiveFiles(const iceberg::Snapshot& snapshot);
  int CountFiles(std::string_view suffix);

  /// The hint names the newest snapshot, no version is above it, and every snapshot of the view
  /// lists exactly Paimon's files.
  void ExpectCurrent();

  FileSystem& fs = LocalFileSystem();
  testing::TempDir warehouse;
  std::string root = warehouse / "db.db/t";
  std::string folder = warehouse / "iceberg/db/t/metadata";
  paimon::Store store{fs, root};
  paimon::TableSchema schema;
};

}  // namespace lakepact::publish
