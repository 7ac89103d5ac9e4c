#include "run/cluster/executor.h"

#include <fmt/format.h>

#include "run/cluster/cluster_writers.h"
#include "run/cluster/driver_file_system.h"
#include "run/cluster/rule_steps.h"
#include "run/cluster/spread.h"

namespace lakepact::distributed {

std::string RunTask(const Executor& executor, std::string_view step, std::string_view common,
                    std::string_view task) {
  std::optional<std::string> result;
  const auto serve = [&](const auto&... steps) {
    return (... || (result = steps.Serve(executor, step, common, task)));
  };
  if (!serve(kSurveyInputs, kSurveyFrame, kPrepareRule, kScan, kCountKeys, kNameKeys, kJudgeQuery,
             kWriteBuckets, kFindMasks, kCompact)) {
    throw Error(codes::kInternal, fmt::format("there is no step \"{}\"", step));
  }
  return *std::move(result);
}

}  // namespace lakepact::distributed
