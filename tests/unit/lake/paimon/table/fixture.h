#pragma once

#include <gtest/gtest.h>
#include <memory>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/table.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::table {

using testing::Fails;
using Rows = std::vector<std::string>;

DataField Column(std::string name, std::string_view type);
DataField Nested(std::string name, TypeRoot root, std::vector<DataField> children);

/// A batch from JSON such as `[[1, "a"], [2, "b"]]`.
std::shared_ptr<arrow::RecordBatch> Batch(const Definition& definition, const std::string& rows);

/// The table db.t in a warehouse that does not exist yet.
class TestTable {
 public:
  explicit TestTable(FileSystem& fs = LocalFileSystem()) : store(fs, dir / "warehouse/db.db/t") {}

  /// `through` replaces the table's file system for this call.
  Table Bind(FileSystem* through = nullptr);
  CommitResult Put(const std::string& rows, const CommitOptions& commit = {},
                   const WriteOptions& write = {}, FileSystem* through = nullptr);
  /// The rows of the live Parquet files, sorted, each as its values joined by `|`.
  Rows Read() const;
  /// The files below the warehouse whose paths contain `part`.
  int CountFiles(std::string_view part) const;

  testing::TempDir dir;
  Location location{dir / "warehouse", "db", "t"};
  paimon::Store store;
  Definition definition{.fields = {Column("id", "INT NOT NULL"), Column("p", "STRING")}};
};

}  // namespace lakepact::table
