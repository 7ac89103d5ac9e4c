#pragma once

#include <memory>

#include "sinks/connector.h"

namespace lakepact::sink {

/// Parquet or CSV files on the local disk, as `Connector::open`. Writers to files take turns: this
/// waits for its own, and keeps it until the sink is destroyed.
std::unique_ptr<Sink> OpenFileSink(FileSystem& fs, const Destination& destination,
                                   OpenOptions options, Diagnostics& findings);

}  // namespace lakepact::sink
