#pragma once

#include <vector>

#include "contract/model.h"
#include "sources/source.h"

namespace lakepact::codes {
/// A column of the contract is absent from a file.
inline constexpr Code kMissingColumn{"missing-column"};
/// A file lacks a column of the contract, and has an unknown one of nearly its name.
inline constexpr Code kMisspeltColumn{"misspelt-column"};
/// A file has a column that the contract lacks.
inline constexpr Code kUnknownColumn{"unknown-column"};
}  // namespace lakepact::codes

namespace lakepact::pipeline {

/// Whether what `input` has for column names may be data values, as in a file without a header.
/// No message may then show them.
bool MayNameValues(const source::Input& input, const std::vector<contract::Field>& fields);

/// Compares the columns of `inputs` with the contract's. An absent required column is an error;
/// an absent optional one and an unknown one are warnings. Each column gets one finding, however
/// many files it concerns.
void CompareColumns(const std::vector<contract::Field>& fields,
                    const std::vector<source::Input>& inputs, Diagnostics& findings);

/// Inputs without a header, as one input with the columns of them all. A small JSON file may
/// well lack a key that the others have, and its rows are then judged one by one.
source::Input Pooled(const std::vector<source::Input>& inputs);

}  // namespace lakepact::pipeline
