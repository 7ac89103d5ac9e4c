#pragma once

#include <optional>

#include "lake/write/transaction.h"
#include "run/pass/report.h"
#include "sinks/connector.h"
#include "sinks/sink.h"

namespace lakepact::pipeline {

/// For a dry run: commits `write` to its `sink`, and says in `foreseen` what that has changed.
table::CommitResult CommitAndDescribe(table::Transaction& write,
                                      const table::CommitOptions& options, sink::Sink& sink,
                                      const sink::Destination& destination,
                                      std::optional<ForeseenWrite>& foreseen);

}  // namespace lakepact::pipeline
