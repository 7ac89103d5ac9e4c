#pragma once

// The figures of runs, in Prometheus's text format. They hold no value from the data.

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "run/pass/report.h"

namespace lakepact::codes {
/// The metrics could not be written to their file or served on their port. The run is not affected.
inline constexpr Code kNoMetrics{"no-metrics"};
}  // namespace lakepact::codes

namespace lakepact::metrics {

/// Thread-safe. Nothing here throws Error.
class Metrics {
 public:
  /// Counts on from what the local `file` holds. That may be empty, for metrics that are only
  /// served.
  explicit Metrics(std::string file);

  /// A run that stopped before it knew its table counts for each table that it may have been for.
  /// `contract_file` names it if its contract has no id yet.
  void Note(const pipeline::Report& report, std::string_view contract_file);

  /// Replaces the file in one step, or adds a warning. A file with any other content is left alone.
  void Save(Diagnostics& findings) const;

  std::string Render() const;

 private:
  /// The labels of a series, as they are written between its braces.
  using Labels = std::string;

  void Parse(std::string_view text);
  std::vector<Labels> SubjectsOf(const pipeline::Report& report, std::string_view contract_file);
  void Count(const Labels& subject, const pipeline::Report& report);
  void NoteLag(const Labels& subject, const pipeline::Report& report);

  std::string file_;
  mutable std::mutex mutex_;
  /// By the metric's name.
  std::map<std::string_view, std::map<Labels, double>> series_;
  /// When the input arrived that the last run could not commit. Its lag grows until one does.
  std::map<Labels, int64_t> waiting_since_ms_;
};

}  // namespace lakepact::metrics
