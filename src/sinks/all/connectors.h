#pragma once

// The table of all sinks, and what a run does with any of them.

#include <memory>
#include <span>
#include <string_view>

#include "sinks/connector.h"
#include "sinks/history.h"
#include "sinks/sink.h"
#include "sinks/stored_target.h"

namespace lakepact::sink {

std::span<const Connector> Connectors();

/// The names of all, such as `a|b|c`, for help and completion.
std::string ConnectorNames();

/// By its name or its alias. Null if there is none.
const Connector* FindConnector(std::string_view name);

/// The kind of table that a run writes unless it is told otherwise.
const Connector& DefaultConnector();

/// A table of that kind.
Destination TableAt(table::Location location);

/// As `Connector::inspect`.
std::unique_ptr<StoredTarget> Inspect(FileSystem& fs, const Destination& destination);

/// Each name with what it writes, for a hint.
std::string DescribeConnectors();

/// Opens the sink at `destination`. Throws as `Connector::open` does.
std::unique_ptr<Sink> Open(FileSystem& fs, const Destination& destination, OpenOptions options,
                           Diagnostics& findings);

/// Words for an `error` of `Sink::Publish` or `Connector::publish`, with the code kPublishFailed.
/// The message begins with `lead`. `hint` applies unless the error has a way on of its own.
Diagnostic DescribePublishFailure(const Error& error, std::string_view lead,
                                  const std::string& hint);

/// As `Sink::NewCommitter`, for writers that keep `history`, if it asks for any.
std::unique_ptr<table::Committer> NewCommitter(Sink& sink, const History& history,
                                               const table::WriteOptions& options, int max_lanes);

/// For a task of a cluster. If `order` has lanes, the tasks that read rows open a router, and then
/// one task opens the writer of each lane. Otherwise each opens a writer, for lane 0. Every new
/// file is created through `fs`, which must outlive the result.
std::unique_ptr<table::Writer> OpenWriter(FileSystem& fs, const table::WriteOrder& order, int lane);
std::unique_ptr<table::Router> OpenRouter(FileSystem& fs, const table::WriteOrder& order,
                                          table::Router::Post post);

}  // namespace lakepact::sink
