#pragma once

// Finds the columns that `--date-format epoch_millis` and its kin are meant for.

#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// With an epoch date format, a new column of numbers may hold either times or plain numbers.
inline constexpr Code kAmbiguousTimes{"ambiguous-times"};
}  // namespace lakepact::codes

namespace lakepact::infer {

/// A field whose values are all numbers with `least_digits` to `most_digits` before any point.
struct CountedField {
  contract::Field* field = nullptr;
  std::string path;
  int least_digits = 0;
  int most_digits = 0;
};

/// Makes a timestamp, or a date, of each field whose numbers are as long as the counts of recent
/// times. Ids may be as long, so of several such fields it takes only those that are named like a
/// time. Warns of each choice, and if there is none to make.
void TypeEpochCounts(contract::Epoch epoch, std::vector<CountedField> numbers,
                     Diagnostics& findings);

/// The same for the columns of a table, whose types nobody reviews. It takes a field only if both
/// its digits and its name speak for a time, or if a new table has no other that could be one.
/// Throws Error with kAmbiguousTimes for a field that may be either.
void SettleEpochCounts(contract::Epoch epoch, const std::vector<CountedField>& numbers,
                       bool is_new_table, Diagnostics& findings);

}  // namespace lakepact::infer
