#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>

#include "check/transform/intake.h"
#include "contract/model.h"
#include "sources/source.h"
#include "support/sql/database.h"

namespace lakepact::transform {

/// Reference data, which steps and rules read by name.
class Links {
 public:
  /// Reads the rows once, to learn their columns. A malformed record, and a `filter`, a `query` or
  /// a column that does not fit them, are findings.
  void Add(const contract::Link& link, std::unique_ptr<source::Source> rows, Diagnostics& findings);

  /// Creates a view of each link. This must outlive the database.
  void Attach(sql::Database& database, sql::Connection& connection) const;

  /// In lower case.
  std::set<std::string> names() const;

 private:
  struct Entry {
    contract::Link link;
    std::unique_ptr<source::Source> rows;
    std::vector<SourceColumn> columns;
  };

  /// Returns the SQL that scans the rows as they are.
  static std::string CreateView(const Entry& entry, sql::Database& database,
                                sql::Connection& connection);

  std::deque<Entry> entries_;
};

}  // namespace lakepact::transform
