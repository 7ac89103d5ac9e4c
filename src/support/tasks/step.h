#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"
#include "support/base/wire.h"
#include "support/tasks/cluster.h"
#include "support/tasks/mailbox.h"

namespace lakepact::distributed {

/// What a task has at hand.
struct Worker {
  FileSystem& fs;
  const Mailbox& inbox;
  Mailbox& outbox;
};

/// One task of a `Stage`, as it reaches a worker.
struct Call {
  std::string_view step;
  std::string_view common;
  std::string_view task;
};

/// A function that the driver calls and executors run. `Common` is the same for a stage's tasks.
template <typename Common, typename Task, typename Result>
struct Step {
  /// Shown in the cluster's monitor.
  std::string_view name;
  Result (*serve)(const Worker&, const Common&, const Task&);

  std::vector<Result> Run(Cluster& cluster, const Common& common, const std::vector<Task>& tasks,
                          Flow flow = {}) const {
    if (tasks.empty()) return {};
    Stage stage{.step = name, .common = Encode(common), .flow = flow};
    for (const Task& task : tasks) stage.tasks.push_back(Encode(task));
    std::vector<Result> results;
    for (const std::string& bytes : cluster.Run(stage)) results.push_back(Decode<Result>(bytes));
    if (results.size() != tasks.size()) throw Error(codes::kInternal, "the cluster lost a task");
    return results;
  }

  /// Nullopt if the call is for another step.
  std::optional<std::string> Serve(const Worker& worker, const Call& call) const {
    if (call.step != name) return std::nullopt;
    return Encode(serve(worker, Decode<Common>(call.common), Decode<Task>(call.task)));
  }
};

/// The result of whichever of `steps` the call is for; nullopt if it is for none.
std::optional<std::string> Serve(const Worker& worker, const Call& call, const auto&... steps) {
  std::optional<std::string> result;
  static_cast<void>((... || (result = steps.Serve(worker, call))));
  return result;
}

/// How many of `total` bytes a task is to take.
int64_t ChooseSplitSize(int64_t total, const Settings& settings);

/// Groups neighbours, by their indexes, so that each group but the last has `size` bytes or more.
std::vector<std::vector<size_t>> Pack(std::span<const int64_t> bytes, int64_t size);

/// `Pack` with the size that suits them.
std::vector<std::vector<size_t>> Pack(std::span<const int64_t> bytes, const Settings& settings);

}  // namespace lakepact::distributed
