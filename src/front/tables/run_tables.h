#pragma once

// The tables `NAME$runs` and `NAME$rules` of `query`.

#include <optional>
#include <string>
#include <string_view>

#include "lakepact/file_system.h"
#include "schemas/table/location.h"
#include "support/sql/user_query.h"

namespace lakepact::app {

struct RunTableName {
  enum class Kind { kRuns, kRules };

  /// Nullopt if `name` has no `$`. Throws Error with kNotFound if anything else follows that.
  static std::optional<RunTableName> Parse(std::string_view name);

  std::string table;
  Kind kind = Kind::kRuns;
};

/// Has the runs up to now, however often it is scanned. The table need not exist.
sql::QueryTable OpenRunTable(FileSystem& fs, const table::Location& location,
                             RunTableName::Kind kind);

}  // namespace lakepact::app
