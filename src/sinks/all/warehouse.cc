#include "sinks/all/warehouse.h"

#include "lake/paimon/table/warehouse.h"
#include "sinks/all/connectors.h"

namespace lakepact::sink {

std::vector<Destination> TablesIn(FileSystem& fs, const std::string& warehouse) {
  std::vector<Destination> tables;
  for (const table::Location& location : app::ListTables(fs, warehouse)) {
    tables.push_back(TableAt(location));
  }
  return tables;
}

}  // namespace lakepact::sink
