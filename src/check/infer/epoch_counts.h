#pragma once

// Finds the columns that `--date-format epoch_millis` and its kin are meant for.

#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"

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

}  // namespace lakepact::infer
