#pragma once

#include <string>

#include "lake/paimon/manifest.h"
#include "lake/views/iceberg/options.h"
#include "schemas/paimon/schema.h"

namespace lakepact::publish {

/// Where the rows that a view hides come from.
enum class Deletes {
  kNone,
  /// Worked out from keys: superseded rows and retractions.
  kKeys,
  /// Copied from Paimon's deletion vectors.
  kVectors,
};

/// Which of a table's files and rows its view shows.
class Rule {
 public:
  /// Throws Error with kUnsupported, naming the feature, if the view would be wrong.
  Rule(const paimon::TableSchema& schema, const ViewOptions& options);

  Deletes deletes() const { return deletes_; }
  bool Shows(const paimon::ManifestEntry& entry) const;
  /// Whether the view has the same rows before and after a compaction.
  bool compaction_keeps_rows() const { return min_level_ == 0 && !compaction_expires_rows_; }
  /// Snapshots that were made under another name cannot be built on. Empty for an append table.
  const std::string& name() const { return name_; }

 private:
  Deletes deletes_ = Deletes::kNone;
  int min_level_ = 0;
  bool compaction_expires_rows_ = false;
  bool ignores_retractions_ = false;
  std::string name_;
};

}  // namespace lakepact::publish
