#include "spark.h"

#include <nanobind/stl/optional.h>
#include <mutex>
#include <utility>

#include "call.h"
#include "capsules.h"
#include "run/cluster/cluster_run.h"
#include "runs.h"
#include "sources/stream/arrow_stream.h"
#include "support/base/cluster_scope.h"
#include "support/base/core_limit.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

using distributed::Flow;

nb::bytes ToBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

class PythonCluster final : public distributed::Cluster {
 public:
  PythonCluster(nb::handle run_stage, const distributed::Settings& settings,
                const Cancelled& cancelled)
      : run_stage_(run_stage), settings_(settings), cancelled_(cancelled) {}

  const distributed::Settings& settings() const override { return settings_; }

  std::vector<std::string> Run(const distributed::Stage& stage) override {
    const std::scoped_lock lock(mutex_);
    // What the scheduler calls on this thread is no part of the run.
    const ClusterScope scope(nullptr);
    if (cancelled_) ThrowCancelled();
    const nb::gil_scoped_acquire locked;
    try {
      nb::list tasks;
      for (const std::string& task : stage.tasks) tasks.append(ToBytes(task));
      const nb::object given =
          run_stage_(std::string(stage.step), ToBytes(stage.common), tasks, stage.flow.inbox,
                     stage.flow.first_address, stage.flow.addresses);
      std::vector<std::string> results;
      for (const nb::handle result : given)
        results.emplace_back(ViewOf(nb::cast<nb::bytes>(result)));
      return results;
    } catch (const nb::python_error& failure) {
      // Its first paragraph is a summary.
      const auto report = nb::cast<std::string>(nb::str(failure.value()));
      throw distributed::FailureIn(report, report.substr(0, report.find("\n\n")));
    }
  }

 private:
  std::mutex mutex_;
  nb::handle run_stage_;
  distributed::Settings settings_;
  const Cancelled& cancelled_;
};

// `columns` is None, or a stream with the columns of the cluster's frame.
RunResult ExecuteOnCluster(const Document& contract, app::RunRequest request, nb::handle columns,
                           bool commit, nb::handle run_stage, int parallelism, int64_t split_size,
                           std::optional<int> frame_partitions) {
  source::ArrowStream stream;
  if (!columns.is_none()) {
    stream.batches = ImportStream(columns);
    request.check.stream = &stream;
  }
  RunResult result{.contract = contract};
  Call(contract, result.findings, [&](const Cancelled& cancelled) {
    request.check.cancelled = &cancelled;
    PythonCluster cluster(run_stage, {parallelism, split_size, frame_partitions}, cancelled);
    FileSystem& fs = cloud::Storage();
    result.reports = {
        commit ? app::RunOnCluster(fs, cluster, contract, request, result.findings)
               : app::CheckOnCluster(fs, cluster, contract, request.check, result.findings)};
  });
  return result;
}

class ClusterTask {
 public:
  void Put(int tag, const nb::bytes& bytes) {
    inbox_.Put({.tag = tag, .bytes = std::string(ViewOf(bytes))});
  }

  // A failure leaves as text, since little else survives the way to the driver.
  nb::bytes Run(const std::string& step, const nb::bytes& common, const nb::bytes& task,
                int cores) {
    try {
      return ToBytes(Call([&, common = ViewOf(common), task = ViewOf(task)](const Cancelled&) {
        const CoreLimit limit(cores);
        return app::RunClusterTask({cloud::Storage(), inbox_, outbox_}, {step, common, task});
      }));
    } catch (const Error& error) {
      PyErr_SetObject(PyExc_RuntimeError,
                      nb::cast(distributed::MarkFailure(error.diagnostic())).ptr());
      throw nb::python_error();
    }
  }

  size_t sent_count() const { return outbox_.size(); }

  nb::tuple Sent(size_t index) const {
    const distributed::Piece piece = outbox_.Get(index);
    return nb::make_tuple(piece.address, piece.tag, ToBytes(piece.bytes));
  }

 private:
  distributed::Mailbox inbox_;
  distributed::Mailbox outbox_;
};

}  // namespace

void BindSpark(nb::module_& module) {
  nb::enum_<Flow::Inbox>(module, "Inbox")
      .value("EMPTY", Flow::Inbox::kEmpty)
      .value("FRAME_PARTITION", Flow::Inbox::kFramePartition)
      .value("WHOLE_FRAME", Flow::Inbox::kWholeFrame)
      .value("SHUFFLED", Flow::Inbox::kShuffled);
  nb::class_<ClusterTask>(module, "ClusterTask")
      .def(nb::init<>())
      .def("put", &ClusterTask::Put)
      .def("run", &ClusterTask::Run)
      .def_prop_ro("sent_count", &ClusterTask::sent_count)
      .def("sent", &ClusterTask::Sent);
  module.def("execute_on_cluster", ExecuteOnCluster, nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace lakepact::python
