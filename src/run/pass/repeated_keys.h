#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "check/rules/key_counter.h"
#include "check/rules/rule.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

std::vector<columnar::ArrayPtr> KeyColumns(const rules::KeyTest& test, const cast::Batch& batch);

/// One for each key test, by its index. They share `memory_limit`.
std::map<size_t, rules::KeyCounter> NewKeyCounters(const std::vector<rules::Rule>& rules,
                                                   int64_t memory_limit, uint64_t seed);

struct NamedKey {
  rules::KeyCounter::Digest digest{};
  /// As text, and redacted where they are masked.
  std::vector<std::string> parts;
};

/// Reads the key columns again to learn which keys `wanted` stand for, in the input's order.
std::vector<NamedKey> FindKeys(const cast::TypedSource& source, const rules::KeyTest& test,
                               const rules::KeyCounter& counter,
                               std::vector<rules::KeyCounter::Digest> wanted);

/// The result of a key test. `find` names the examples of `repeats`, if they are to be shown.
RuleResult JudgeRepeats(const rules::Rule& rule, const rules::KeyCounter::Repeats& repeats,
                        int64_t rows, const std::function<std::vector<NamedKey>()>& find);

}  // namespace lakepact::pipeline
