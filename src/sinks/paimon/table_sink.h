#pragma once

// A Paimon table as a sink. The functions are those of its `Connector`.

#include <memory>
#include <optional>
#include <string>

#include "sinks/connector.h"

namespace lakepact::sink {

std::unique_ptr<Sink> OpenPaimonSink(FileSystem& fs, const Destination& destination,
                                     OpenOptions options, Diagnostics& findings);

std::string PaimonRoot(const table::Location& location);

std::optional<std::string> PublishPaimonTable(FileSystem& fs, const Destination& destination);

}  // namespace lakepact::sink
