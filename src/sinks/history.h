#pragma once

// Strategies that keep what a plain merge would lose.

#include <optional>
#include <string>
#include <vector>

#include <utility>
#include "contract/execution.h"
#include "schemas/table/types.h"

namespace lakepact::sink {

/// A row that facts with no match in a dimension can point to.
struct UnknownMember {
  static UnknownMember Of(const contract::UnknownMember& declared) {
    UnknownMember member{.surrogate_key = declared.surrogate_key};
    for (const auto& [name, value] : declared.values) {
      member.values.emplace_back(
          name, value.has_value() ? std::optional<std::string>(value.text()) : std::nullopt);
    }
    return member;
  }

  std::string surrogate_key;
  /// By column. One without a value gets the default of its type.
  std::vector<std::pair<std::string, std::optional<std::string>>> values;
};

/// A slowly changing dimension of type 2. The target's key is `key` and the start of a version.
struct Dimension {
  std::vector<std::string> key;
  /// `track_columns` lists every column that is compared.
  contract::Scd2 settings;
  /// Dates a row that has no date of its own; empty for the time of the commit.
  std::string default_time;
  /// Of the rows that one input has for a key, only the newest counts.
  bool newest_only = false;
  std::optional<UnknownMember> unknown_member;
  /// How many of the given columns come from the input. The run fills those after them.
  size_t input_columns = 0;
};

/// A merge in which a delete marks its row. An empty name is no column.
struct SoftDeletes {
  std::string flag_column;
  std::string flag_value;
  std::string time_column;
  std::string reason_column;
  /// As in `Dimension`.
  size_t input_columns = 0;
};

/// At most one of the two. Their writers work out each key's rows from those that are stored.
struct History {
  std::optional<Dimension> dimension;
  std::optional<SoftDeletes> soft_deletes;
  /// The columns of the batches that the writers take. The marking columns of soft deletes are
  /// among them, with the values of a live row.
  std::vector<DataField> given;

  bool empty() const { return !dimension && !soft_deletes; }
};

}  // namespace lakepact::sink
