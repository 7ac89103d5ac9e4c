#pragma once

// A run as OpenLineage's run events. They hold names, counts and codes, and no message.

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "run/notify/run_facts.h"
#include "support/base/json.h"

namespace lakepact::notify {

class LineageEvents {
 public:
  /// `config` is what `ReadLineageConfig` gave.
  LineageEvents(const Json& config, std::vector<std::string>& problems);

  /// Whether one of the configuration's `filters` keeps the run's events back.
  bool IsFiltered(const RunFacts& run) const;

  std::string Start(const RunFacts& run) const;
  /// COMPLETE, FAIL, or ABORT for a run that was interrupted.
  std::string End(const RunFacts& run) const;

 private:
  Json Event(std::string_view type, const RunFacts& run, bool has_ended) const;
  Json RunFacets(const RunFacts& run, bool has_ended) const;

  std::string space_;
  Json parent_;
  Json tags_;
  Json filters_;
};

}  // namespace lakepact::notify
