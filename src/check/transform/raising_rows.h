#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/sql/database.h"

namespace lakepact::transform {

/// The rows of a view on which an expression raises an error.
class RaisingRows {
 public:
  /// After `Mark`: a relation with the view's rows, and the condition that picks those rows in it.
  static constexpr std::string_view kMarked = "_lakepact_marked";
  static constexpr std::string_view kIsRaising = "_lakepact_row IN (FROM _lakepact_raising)";

  /// `expression` calls the rows `source`, and looks at one of them at a time.
  RaisingRows(std::string view, std::vector<std::string> columns, std::string expression);

  /// False for an expression that gives no one value for each row, such as `unnest`.
  bool CanTell(sql::Connection& connection) const;

  /// Returns whether there are any. If there are none, it creates nothing.
  bool Mark(sql::Database& database, sql::Connection& connection) const;
  /// After `Mark`: a query for the view's other rows.
  static std::string Others();
  /// Drops what `Mark` created.
  static void Unmark(sql::Connection& connection);

 private:
  std::string Trial() const;

  std::string view_;
  std::vector<std::string> columns_;
  std::string expression_;
};

}  // namespace lakepact::transform
