#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/predicate.h"
#include "support/sql/database.h"

namespace lakepact::rules {

/// The rows that a run's target holds already, with which its new rows must not share a key.
class KeptRows {
 public:
  enum class Write { kAppend, kMerge, kOverwrite };

  struct Layout {
    Write write = Write::kAppend;
    /// The target keeps one row for each primary key by itself.
    bool has_key = false;
    /// An append's inputs count as loaded one by one.
    bool one_by_one = false;
    /// An overwrite replaces the rows that agree with some new row in these columns.
    std::vector<std::string> replaced_by;
    /// For those of them that need agree only in a period.
    std::map<std::string, table::Period> periods;

    /// SQL for what has to agree, given SQL for the `value` of one of those columns.
    std::string Replacing(const std::string& column, const std::string& value) const {
      const auto period = periods.find(column);
      if (period == periods.end()) return value;
      return "date_trunc('" + std::string(table::NameOf(period->second)) + "', " + value + ")";
    }
  };

  virtual ~KeptRows() = default;

  virtual const Layout& layout() const = 0;

  /// False only if there is certainly no row.
  virtual bool MayHaveRows() = 0;

  /// The top-level `columns`, under their stored names and as they are stored, which may be masked.
  /// `filter` names a column by its index, and only helps to skip files. Nullopt if no row is left.
  virtual std::optional<sql::TableSource> Read(const std::vector<const contract::Field*>& columns,
                                               const Predicate& filter) = 0;

  /// Moves on to what other writers have committed since, and says whether there is any.
  virtual bool Refresh() = 0;

  /// Set by the rules that look at these rows. After a `Refresh`, it says whether they would now
  /// reject a row that they have accepted.
  std::function<bool()> rejects_more;
};

}  // namespace lakepact::rules
