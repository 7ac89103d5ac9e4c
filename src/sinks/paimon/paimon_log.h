#pragma once

#include <memory>

#include "lake/journal/journal.h"
#include "sinks/connector.h"
#include "sinks/table_log.h"

namespace lakepact::sink {

std::unique_ptr<table::Journal> OpenPaimonJournal(FileSystem& fs, const Destination& destination);
std::unique_ptr<TableLog> OpenPaimonLog(FileSystem& fs, const Destination& destination);

}  // namespace lakepact::sink
