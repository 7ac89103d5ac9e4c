#pragma once

// Which rows lie in a quarantine, without their values.

#include <cstdint>
#include <map>
#include <roaring/roaring64map.hh>
#include <string>
#include <utility>
#include <vector>

#include "sinks/connector.h"

namespace lakepact::app {

/// Row numbers, by run id and `_source`.
using Quarantined = std::map<std::pair<std::string, std::string>, roaring::Roaring64Map>;

/// A step may make several rows of one record. By run id and `_source`, this has a record's number
/// once for each of its quarantined rows but the first.
using RepeatedRecords = std::map<Quarantined::key_type, std::vector<uint64_t>>;

struct Quarantine {
  Quarantined rows;
  RepeatedRecords repeats;
  /// They include the fields of every contract that has put rows there.
  std::vector<std::string> columns;
};

/// `destination` is a table, which need not exist. Throws Error with kCorrupt if it is no
/// quarantine.
Quarantine ReadQuarantine(FileSystem& fs, const sink::Destination& destination);

}  // namespace lakepact::app
