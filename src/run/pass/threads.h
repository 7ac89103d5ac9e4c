#pragma once

#include "run/pass/executor.h"

namespace lakepact::pipeline {

/// Reads, checks and writes on the threads of this process.
class Threads final : public Executor {
 public:
  bool is_remote() const override { return false; }
  ShareOptions ForJob() override { return {}; }

  Outcome Check(const Job& job, Diagnostics& findings) override;
  Written Write(const Job& job, const std::vector<AddedColumn>& added, const DispatchOrder& order,
                const Output& accepted, const Output& rejected, Diagnostics& findings) override;
};

}  // namespace lakepact::pipeline
