#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "run/cluster/share.h"
#include "run/pass/added_columns.h"
#include "run/pass/job.h"
#include "sources/split_rows.h"
#include "support/tasks/step.h"

namespace lakepact::distributed {

/// Lets a task bind the driver's job, and see that it has come out the same.
struct JobOrder {
  /// What `ShipRequest` gave.
  std::string request;
  /// The columns that its transformations start from.
  std::vector<transform::Evidence> columns;
  /// The name and the kind of test of each rule.
  std::vector<std::pair<std::string, size_t>> rules;
  /// A random text under the masks `hash` and `encrypt`, where the run writes them.
  std::string probe;
  std::string hashed_probe;
  std::string encrypted_probe;
  /// Of the key counters.
  uint64_t seed = 0;
};
LAKEPACT_WIRE(JobOrder, request, columns, rules, probe, hashed_probe, encrypted_probe, seed);

void AddRules(const pipeline::Job& job, JobOrder& order);

/// Adds the probes of the masks that `job` has.
void AddProbes(const pipeline::Job& job, JobOrder& order);

/// The job in a task, on that task's rows.
struct OrderedJob {
  const pipeline::Job& job;
  const std::vector<pipeline::AddedColumn>& added;
  const source::SplitRows& source;
};

/// Throws Error with kInvalidArgument or kMaskKey if the job is not the driver's.
void WithJob(const Worker& worker, const JobOrder& order, const Share& share,
             const std::function<void(const OrderedJob&)>& use);

}  // namespace lakepact::distributed
