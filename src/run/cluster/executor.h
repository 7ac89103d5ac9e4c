#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"
#include "run/cluster/mailbox.h"
#include "sources/source.h"

namespace lakepact::pipeline {
class Job;
struct AddedColumn;
}  // namespace lakepact::pipeline

namespace lakepact::distributed {

/// What a task has at hand.
struct Executor {
  using UseJob =
      std::function<void(const pipeline::Job&, const std::vector<pipeline::AddedColumn>&)>;

  FileSystem& fs;
  const Mailbox& inbox;
  Mailbox& outbox;
  /// Binds the driver's request to some rows, and calls `use`.
  std::function<void(std::string_view request, std::unique_ptr<source::Source> rows,
                     const UseJob& use)>
      with_job;
};

/// Carries out one task of a `Stage`, and gives its result. It may be repeated or killed at any
/// point: the driver removes the files that it leaves.
std::string RunTask(const Executor& executor, std::string_view step, std::string_view common,
                    std::string_view task);

}  // namespace lakepact::distributed
