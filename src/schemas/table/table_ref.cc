#include "schemas/table/table_ref.h"

#include <fmt/format.h>

namespace lakepact::app {

std::string WarehouseOr(const std::string& given) { return given.empty() ? "warehouse" : given; }

table::Location Locate(const TableRef& ref) {
  table::Location location{
      .warehouse = WarehouseOr(ref.warehouse), .database = "default", .name = ref.name};
  if (const size_t dot = location.name.find('.'); dot != std::string::npos) {
    location.database = location.name.substr(0, dot);
    location.name.erase(0, dot + 1);
  }
  return location;
}

std::string FullName(const table::Location& location) {
  return fmt::format("{}.{}", location.database, location.name);
}

}  // namespace lakepact::app
