#pragma once

// Names for what a run reads and writes, by OpenLineage's conventions.

#include <string>
#include <string_view>
#include <vector>

#include "run/plan/input_choice.h"

namespace lakepact::notify {

struct Dataset {
  /// `file`, `s3://bucket`, `gs://bucket`, `abfss://container@host` or `inmemory://`.
  std::string space;
  std::string name;

  bool operator==(const Dataset&) const = default;
};

/// `path` is one that has been opened, and so holds no credential.
Dataset DatasetAt(std::string_view path);

/// Each once. A glob is named by its folder, and so are several files. A path ends before a folder
/// such as `day=2026-03-02`, which holds a value. Rows in memory are called `label`.
std::vector<Dataset> DatasetsOf(const app::InputChoice& choice, const std::string& warehouse,
                                const std::string& label);

}  // namespace lakepact::notify
