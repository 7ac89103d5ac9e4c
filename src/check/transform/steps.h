#pragma once

#include <vector>

#include "check/transform/flow.h"
#include "contract/transformation.h"

namespace lakepact::transform {

struct Phases {
  std::vector<const contract::Transformation*> pre;
  std::vector<const contract::Transformation*> post;
};

/// As LakeLogic does, steps that only clean values or pick columns run before the rules whatever
/// their phase. Such a step stays behind an earlier post step that it could depend on or break.
Phases SplitPhases(const std::vector<contract::Transformation>& steps);

/// Adds a step to the flow. Throws Error with kInvalidSql or kSqlRefused.
void BindStep(const contract::Transformation& step, Flow& flow);

}  // namespace lakepact::transform
