#pragma once

// The use case `table drop`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/warehouse.h"
#include "support/base/json.h"

namespace lakepact::app {

struct DropRequest {
  TableRef table;
  /// Without it, nothing changes, and the report says what a drop would remove.
  bool confirmed = false;
  /// A table that does not exist is no error.
  bool if_exists = false;
};

struct DropReport {
  /// The table, or a quarantine that only it uses.
  struct Removed {
    std::string table;
    std::string location;
    /// Nullopt if the table cannot be read.
    std::optional<int64_t> rows;
    int64_t snapshots = 0;
    int64_t tags = 0;
    /// Both count the files of the views too.
    int64_t files = 0;
    int64_t bytes = 0;
    /// The folders of its views.
    std::vector<std::string> views;
    std::vector<std::string> catalog_entries;
  };

  /// A quarantine that stays for other tables, and loses the bad rows of this one.
  struct Shared {
    std::string table;
    int64_t rows = 0;
  };

  /// A place that may still hold the table's data afterwards.
  struct Kept {
    std::string name;
    std::string reason;
  };

  /// `database.name`.
  std::string table;
  bool dropped = false;
  /// Empty if the table does not exist.
  std::vector<Removed> removed;
  std::vector<Shared> shared_quarantines;
  std::vector<Kept> kept;
};

/// Removes a table with its history, its views, their catalog entries and its quarantines. Repeat
/// it after a failure. Throws Error with kNotFound if there is no such table.
DropReport DropTable(FileSystem& fs, const DropRequest& request);

Json ToJson(const DropReport& report);
std::string RenderText(const DropReport& report);

}  // namespace lakepact::app
