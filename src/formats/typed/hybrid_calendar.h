#pragma once

// Older Java programs count the days before 15 October 1582 by the Julian calendar, and know no
// local mean time before 1900. Their numbers stand for other dates and times than ours do.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/columnar/arrays.h"

namespace lakepact::source {

/// Which of a file's values are counted in that way.
struct HybridCalendar {
  using FindNote = std::function<std::optional<std::string>(const std::string& key)>;

  /// From the notes that Spark or Hive left in a Parquet footer or an Avro header.
  static HybridCalendar Of(const std::string& path, const FindNote& find);

  /// `column` with the dates and times that its writer showed. `int96_leaves` tells of each of its
  /// leaves whether Parquet stored it as INT96, and may be empty. Throws Error with kUnsupported if
  /// an old timestamp needs a zone that is not known here.
  columnar::ArrayPtr Rebase(const columnar::ArrayPtr& column,
                            const std::vector<bool>& int96_leaves = {}) const;

  bool dates = false;
  /// Timestamps with a zone. Those without one came to Spark after the change of calendar.
  bool instants = false;
  bool int96 = false;
  /// The writer's time zone, as Java names it; empty for UTC.
  std::string zone;
  /// The file's, for messages.
  std::string path;
};

}  // namespace lakepact::source
