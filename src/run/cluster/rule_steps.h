#pragma once

// The steps of the rules that look at more than one row.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "run/cluster/scan_step.h"
#include "run/pass/repeated_keys.h"

namespace lakepact::distributed {

/// For tasks that each run one rule's SQL over all the rows. A task is the rule's index.
struct QueryOrder {
  JobOrder job;
  Share whole;
  /// After the scan: its counts, and each task's `ScanResult::rejected_rows`.
  pipeline::Tallies tallies;
  std::vector<std::string> rejected_rows;
};
LAKEPACT_WIRE(QueryOrder, job, whole, tallies, rejected_rows);

LAKEPACT_WIRE(rules::KeyCounter::Repeats, surplus_rows, keys, examples);
LAKEPACT_WIRE(pipeline::NamedKey, digest, parts);

struct NamingOrder {
  JobOrder job;
  size_t rule = 0;
  std::vector<rules::KeyCounter::Digest> wanted;
};
LAKEPACT_WIRE(NamingOrder, job, rule, wanted);

/// Gives the serialized rows that the rule's `prepare` finds.
extern const Step<QueryOrder, size_t, std::string> kPrepareRule;
extern const Step<QueryOrder, size_t, pipeline::RuleResult> kJudgeQuery;
/// Takes a memory limit, and gives the repeats in one hand by rule.
extern const Step<int64_t, std::tuple<>, std::map<size_t, rules::KeyCounter::Repeats>> kCountKeys;
extern const Step<NamingOrder, Share, std::vector<pipeline::NamedKey>> kNameKeys;

}  // namespace lakepact::distributed
