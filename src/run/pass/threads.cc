#include "run/pass/threads.h"

#include <utility>

#include "sinks/all/connectors.h"

namespace lakepact::pipeline {
namespace {

std::unique_ptr<table::Write> BeginOnThreads(const Output& output) {
  if (output.sink == nullptr) return nullptr;
  return table::Write::Begin(
      sink::NewCommitter(*output.sink, output.history, output.options, /*max_lanes=*/1),
      output.options);
}

RowSink::Output Into(table::Write* write) {
  if (write == nullptr) return nullptr;
  return std::bind_front(&table::Write::Add, write);
}

}  // namespace

Outcome Threads::Check(const Job& job, Diagnostics& findings) {
  return job.Settle({job.Count(nullptr)}, findings);
}

Written Threads::Write(const Job& job, const std::vector<AddedColumn>& added,
                       const DispatchOrder& order, const Output& accepted, const Output& rejected,
                       Diagnostics& findings) {
  std::unique_ptr<table::Write> good = BeginOnThreads(accepted);
  std::unique_ptr<table::Write> bad = BeginOnThreads(rejected);
  Dispatch dispatch(job, added, order, Into(good.get()), Into(bad.get()));
  return {.outcome = job.Settle({job.Count(std::bind_front(&Dispatch::Add, &dispatch))}, findings),
          .rows = std::move(dispatch).Finish(),
          .accepted = std::move(good),
          .rejected = std::move(bad)};
}

}  // namespace lakepact::pipeline
