#include <algorithm>
#include <ranges>

#include "check/transform/steps.h"
#include "support/base/text.h"

namespace lakepact::transform {
namespace {

namespace step = contract::step;

template <typename T, typename... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<T, Kinds> || ...);

// The columns that a step names, as far as they can be listed.
template <typename Step>
step::Columns Named(const Step& each) {
  step::Columns names;
  if constexpr (requires { each.input; }) names.push_back(each.input);
  if constexpr (requires { each.output; }) names.push_back(each.output);
  if constexpr (requires { each.inputs; }) names.append_range(each.inputs);
  if constexpr (requires { each.columns; }) names.append_range(each.columns);
  if constexpr (requires { each.types; }) names.append_range(std::views::keys(each.types));
  if constexpr (requires { each.sort_by; }) {
    names.append_range(each.key);
    names.append_range(each.sort_by);
  }
  if constexpr (requires { each.link_columns; }) {
    for (const std::string& name : each.link_columns) names.push_back(each.prefix + name);
  }
  return names;
}

class Splitter {
 public:
  template <typename Step>
  bool RunsEarly(const Step& each) {
    if (!reshaped_ && CanRunEarly(each)) return true;
    any_post_ = true;
    reshaped_ = reshaped_ || kIsOneOf<Step, step::Sql, step::Rollup, step::Pivot, step::Unpivot,
                                      step::Rename, step::Explode>;
    if constexpr (requires { each.output; }) {
      written_.insert(AsciiLower(each.output));
    } else if constexpr (!kIsOneOf<Step, step::Deduplicate>) {
      for (const std::string& name : Named(each)) written_.insert(AsciiLower(name));
    }
    return false;
  }

 private:
  template <typename Step>
  bool CanRunEarly(const Step& each) const {
    if constexpr (kIsOneOf<Step, step::Rename, step::Select, step::Drop>) {
      return !any_post_;
    } else if constexpr (kIsOneOf<Step, step::Trim, step::ChangeCase, step::Cast, step::Coalesce,
                                  step::MapValues, step::Deduplicate, step::Split, step::Explode,
                                  step::JsonExtract>) {
      return std::ranges::none_of(Named(each), [&](const std::string& name) {
        return written_.contains(AsciiLower(name));
      });
    } else {
      return false;
    }
  }

  bool any_post_ = false;
  bool reshaped_ = false;
  Names written_;
};

}  // namespace

Phases SplitPhases(const std::vector<contract::Transformation>& steps) {
  Phases phases;
  Splitter splitter;
  for (const contract::Transformation& each : steps) {
    const bool early =
        each.phase == contract::Phase::kPre ||
        std::visit([&](const auto& kind) { return splitter.RunsEarly(kind); }, each.operation);
    (early ? phases.pre : phases.post).push_back(&each);
  }
  return phases;
}

}  // namespace lakepact::transform
