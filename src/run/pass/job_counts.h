#pragma once

// What a job finds in its rows. Each process counts its own, and one merges and settles them all.

#include <functional>
#include <map>
#include <string>

#include "check/cast/number_marks.h"
#include "check/transform/flow.h"
#include "run/pass/pass.h"
#include "run/pass/samples.h"

namespace lakepact::pipeline {

/// What the steps have counted in some of the rows, apart from the last pass.
struct StepCounts {
  /// Takes in those of other rows.
  void Merge(const StepCounts& other);

  transform::Flow::Counts flow;
  /// Of the pass before the post steps, if there are any.
  PassCounts early;
  /// The rows that a step could not handle, by the check that they failed.
  std::map<std::string, Tallies::Picks> set_aside;
  cast::Advice advice;
};

/// Holds no value of a masked column.
struct JobCounts {
  PassCounts pass;
  StepCounts steps;
  Sampler::Kept samples;
  cast::NumberMarks::Seen marks;
};

/// Takes the place of `RunPass`.
using CountPass =
    std::function<PassCounts(const rules::Plan&, const cast::TypedSource&, const PassOptions&)>;

}  // namespace lakepact::pipeline
