#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "contract/model.h"

namespace lakepact::transform {
class Flow;
}

namespace lakepact::pipeline {

/// Where a column's values come from. The names of columns of the source are in any case.
struct ColumnLineage {
  void Merge(const ColumnLineage& other);

  /// The source's columns that they are made from.
  std::set<std::string> columns;
  /// The source's columns that only pick the row of a link.
  std::set<std::string> join_keys;
  /// A link's name, in lower case, and its column.
  std::set<std::pair<std::string, std::string>> link_columns;
  bool is_rewritten = false;
  bool is_aggregated = false;
};

/// Follows columns through the steps of a transformation, for people to read.
class LineageTracer {
 public:
  /// A step's outputs, each with the columns that the step makes it from.
  using Made = std::map<std::string, std::vector<std::string>>;

  /// Call it once `flow` has bound the step. `before` are the names of the columns that the step
  /// was given, in lower case.
  void Note(const contract::Transformation& step, const Made& made,
            const std::set<std::string>& before, transform::Flow& flow);

  ColumnLineage Of(const std::string& column) const;

 private:
  using Columns = std::map<std::string, ColumnLineage>;

  Columns OfQuery(const std::string& query, const Made& made, const std::set<std::string>& before,
                  transform::Flow& flow) const;

  /// By the name in lower case. Any other column is the source's own.
  Columns columns_;
};

}  // namespace lakepact::pipeline
