#include "run/follow/follower.h"

#include <nanobind/stl/optional.h>
#include <optional>
#include <utility>

#include "call.h"
#include "runs.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

// `app::Round`, as `lakepact.follow` takes it.
struct FollowerStep {
  // Nullopt if nothing was committed or blocked.
  std::optional<RunResult> result;
  std::string findings;
  // As `lakepact._errors.failure` reads it; empty if there is none.
  std::string failure;
  bool is_blocked = false;
  int64_t pause_ms = 0;
};

FollowerStep TakeStep(app::Follower& follower) {
  app::Round round = Call([&](const Cancelled& cancelled) { return follower.Step(cancelled); });
  FollowerStep step{.findings = DumpFindings(round.findings, &follower.contract()),
                    .is_blocked = round.is_blocked,
                    .pause_ms = round.pause_ms};
  if (round.failure) {
    Diagnostics failure;
    failure.Add(*round.failure);
    step.failure = DumpFindings(failure, &follower.contract());
  }
  if (!round.reports.empty()) {
    step.result = {follower.contract(), std::move(round.reports), std::move(round.findings)};
  }
  return step;
}

std::string FinishFollowing(app::Follower& follower) {
  Diagnostics findings;
  Call([&](const Cancelled& /*cancelled*/) { follower.Finish(findings); });
  return DumpFindings(findings, nullptr);
}

}  // namespace

void BindFollow(nb::module_& module) {
  nb::class_<FollowerStep>(module, "FollowerStep")
      .def_ro("result", &FollowerStep::result, nb::rv_policy::copy)
      .def_ro("findings", &FollowerStep::findings)
      .def_ro("failure", &FollowerStep::failure)
      .def_ro("is_blocked", &FollowerStep::is_blocked)
      .def_ro("pause_ms", &FollowerStep::pause_ms);
  nb::class_<app::FollowOptions>(module, "FollowOptions")
      .def(nb::init<>())
      .def_rw("interval", &app::FollowOptions::interval)
      .def_rw("commit_size", &app::FollowOptions::commit_size)
      .def_rw("metrics_port", &app::FollowOptions::metrics_port)
      .def_rw("rereads_contract", &app::FollowOptions::rereads_contract);
  nb::class_<app::Follower>(module, "Follower")
      .def("__init__",
           [](app::Follower* self, const Document& contract, const app::RunRequest& request,
              const app::FollowOptions& options) {
             new (self) app::Follower(cloud::Storage(), contract, request, options);
           })
      .def("step", TakeStep)
      .def("finish", FinishFollowing);
}

}  // namespace lakepact::python
