#pragma once

#include "run/pass/executor.h"
#include "run/pass/write_secrets.h"

namespace lakepact::pipeline {

/// Reads, checks and writes on the threads of this process.
class Threads final : public Executor {
 public:
  /// Both outlive it.
  Threads(const Job& job, WriteSecrets& secrets) : job_(job), secrets_(secrets) {}

  Written Write(const LoadOptions& load, const Output& accepted, const Output& rejected,
                Diagnostics& findings) override;

 private:
  const Job& job_;
  WriteSecrets& secrets_;
};

}  // namespace lakepact::pipeline
