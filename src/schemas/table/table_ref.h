#pragma once

#include <string>
#include <string_view>

#include "schemas/table/location.h"

namespace lakepact::app {

/// Starts a location that names a table of the warehouse.
inline constexpr std::string_view kTableScheme = "table:";

/// A table as a user names it.
struct TableRef {
  /// `DB.NAME`, or `NAME` in the database `default`.
  std::string name;
  /// Empty for `./warehouse`.
  std::string warehouse;
};

table::Location Locate(const TableRef& ref);

/// `DB.NAME`.
std::string FullName(const table::Location& location);

/// `given`, or the default warehouse if it is empty.
std::string WarehouseOr(const std::string& given);

}  // namespace lakepact::app
