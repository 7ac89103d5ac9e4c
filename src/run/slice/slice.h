#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lake/journal/run.h"
#include "lake/write/arrival.h"
#include "run/plan/slice_traits.h"
#include "sources/source.h"
#include "sources/tables/source_hold.h"

namespace lakepact::app {

/// The rows that one run takes, and what choosing them has settled.
struct Slice {
  /// Null if there is an error, or nothing to load.
  std::unique_ptr<source::Source> source;
  SliceTraits traits;
  /// The request's, or one that follows from the input. If it is empty, any new id will do.
  std::string run_id;
  /// Recorded with the run.
  std::map<std::string, std::string> properties;
  /// Lets the run commit only while the checkpoint that it chose by still holds.
  std::shared_ptr<const table::InputGuard> guard;
  /// As `LoadOptions::complete_run`. If it is set, do not take the fingerprint before the pass.
  std::function<void(table::RunIdentity&)> complete_run;
  /// If set, call it once the run has committed, or is known not to.
  source::Acknowledge acknowledge;
  /// For a merge: when each input arrived.
  std::vector<table::Arrival> arrivals;
};

}  // namespace lakepact::app
