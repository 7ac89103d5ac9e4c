#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "check/transform/provenance.h"
#include "check/transform/source_table.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "sources/source.h"
#include "support/sql/database.h"

namespace lakepact::codes {
/// A value of a link fills a field, and the link's options and the run's settings read it
/// differently.
inline constexpr Code kAmbiguousLink{"ambiguous-link"};
}  // namespace lakepact::codes

namespace lakepact::transform {

/// Reference data, which steps and rules read by name.
class Links {
 public:
  /// Reads the rows once, to learn their columns. A malformed record, and a `filter`, a `query` or
  /// a column that does not fit them, are findings.
  void Add(const contract::Link& link, const contract::InputSpelling& spelling,
           std::unique_ptr<source::Source> rows, Diagnostics& findings);

  /// For a run whose own input has decimal commas. Adds an error for each link whose numbers, such
  /// as `1.250`, may be written the same way.
  void RefuseDoubtfulPoints(Diagnostics& findings) const;

  /// Creates a view of each link. This must outlive the database.
  void Attach(sql::Database& database, sql::Connection& connection) const;

  /// For a link that is attached to `connection`, by its columns' names in lower case.
  std::map<std::string, Provenance> ProvenanceOf(const std::string& link,
                                                 sql::Connection& connection) const;

  /// The values of `column` are about to be read as `field`, which is spelt as the run's input is.
  /// Throws Error with kAmbiguousLink if the link's own options would read one of them otherwise.
  void RequireSameReading(const LinkColumn& column, const contract::Field& field,
                          const contract::InputSpelling& of_run, sql::Connection& connection) const;

  /// In lower case.
  std::set<std::string> names() const;

 private:
  struct Entry {
    contract::Link link;
    std::unique_ptr<source::Source> rows;
    contract::InputSpelling spelling;
    std::vector<SourceColumn> columns;
    /// A column that has a number such as `1.250`, unless the link shows its decimal mark.
    std::string doubtful;
  };

  const Entry& EntryOf(const std::string& link) const;

  /// Throws Error with kAmbiguousNumbers.
  static void SettleDecimalMark(Entry& entry);

  /// Returns the SQL that scans the rows as they are.
  static std::string CreateView(const Entry& entry, sql::Database& database,
                                sql::Connection& connection);

  std::deque<Entry> entries_;
};

}  // namespace lakepact::transform
