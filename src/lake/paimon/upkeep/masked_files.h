#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/upkeep/references.h"

namespace lakepact::upkeep {

/// What masking does to the rows that were written under one schema.
struct FileEdit {
  using Rows = std::shared_ptr<arrow::RecordBatch>;

  /// The top-level columns that `apply` reads or changes. With none, the files stay as they are.
  std::vector<int> columns;
  /// Thread-safe. The batch has at least `columns`, by name. Returns its argument if no value
  /// changes, and otherwise the same rows with other values.
  std::function<Rows(const Rows&)> apply;
};

using PlanEdit = std::function<FileEdit(const paimon::TableSchema& written)>;

/// Makes a masked copy of each data file in which a value changes. Destroying it removes the
/// copies, unless `Keep` was called.
class MaskedFiles {
 public:
  /// A `dry_run` masks every value too, and writes nothing.
  MaskedFiles(paimon::DataFiles data, std::string job, PlanEdit plan, bool dry_run);
  MaskedFiles(const MaskedFiles&) = delete;
  MaskedFiles& operator=(const MaskedFiles&) = delete;
  ~MaskedFiles();

  /// Deals with the files of `roots` that it has not met yet. It takes over the copies that an
  /// earlier attempt at the same job has put into any of them.
  void Cover(std::span<const Root> roots);

  /// What takes the place of an entry in a manifest of those roots. That of a file which has
  /// expired loses its bounds.
  paimon::ManifestEntry Replacement(paimon::ManifestEntry entry);

  /// The older schemas that had to allow nulls for the copies, as the newest does.
  const std::vector<paimon::TableSchema>& relaxed_schemas() const { return relaxed_; }

  /// Throws Error with kConflict if something has taken a copy for an orphan.
  void Keep();

  /// The files that it copied itself, and their rows.
  int64_t files() const { return files_; }
  int64_t rows() const { return rows_; }

 private:
  struct Planned {
    paimon::TableSchema schema;
    FileEdit edit;
  };

  const Planned& PlanFor(int64_t schema_id);
  std::vector<paimon::ManifestEntry> FindDue(std::span<const Root> roots);
  bool Changes(const paimon::ManifestEntry& entry, const Planned& planned) const;
  paimon::ManifestEntry Copy(const paimon::ManifestEntry& entry, const Planned& planned) const;

  paimon::DataFiles data_;
  std::string job_;
  std::string attempt_;
  PlanEdit plan_;
  bool dry_run_;
  std::map<int64_t, Planned> planned_;
  std::vector<paimon::TableSchema> relaxed_;
  std::set<std::string> read_manifests_;
  /// These two go by `paimon::FirstName`.
  std::set<std::string> settled_;
  std::map<std::string, paimon::DataFileMeta> copies_;
  std::vector<std::string> unkept_;
  int64_t files_ = 0;
  int64_t rows_ = 0;
};

}  // namespace lakepact::upkeep
