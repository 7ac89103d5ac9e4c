#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schemas/table/schema.h"
#include "sinks/history.h"
#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// A dimension's settings in terms of its target's columns.
struct VersionLayout {
  VersionLayout(Dimension settings, const table::Schema& schema,
                const std::vector<DataField>& given);

  std::optional<size_t> Find(const std::string& name) const;

  /// Moments that the start column cannot tell apart must compare equal.
  Moment AsStart(Moment moment) const;

  /// Whether the column that dates a row is also the one that holds a version's start.
  bool dates_by_start() const {
    return dimension.settings.timestamp_field == dimension.settings.effective_from_field;
  }

  Dimension dimension;
  std::vector<DataField> fields;
  std::vector<int> tracked;
  /// The input's columns, except for the start.
  std::vector<int> inputs;
  /// The columns that the contract has dropped.
  std::vector<int> left_out;
  size_t start = 0;
  /// The text column in which a remembered row has its note, if there is one.
  std::optional<size_t> note;
  /// What a note calls each column.
  std::vector<std::string> note_names;
  std::optional<Moment> first_start;
  std::optional<Moment> last_end;
  /// Dates a row that has no date of its own.
  Moment now;
};

}  // namespace lakepact::sink
