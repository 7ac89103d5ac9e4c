#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/paimon/schema.h"

namespace lakepact::app {

/// A quarantine holds a nested column as JSON, with the names that its fields had at the time.
class RenamedKeys {
 public:
  /// `schemas` are all of a table's. `type` is a column's newest, and must outlive this.
  RenamedKeys(const DataType& type, const std::vector<paimon::TableSchema>& schemas);

  bool any() const { return !former_.empty(); }

  /// `json` with the present names. All else stays as it is spelt, also if it is no JSON.
  std::string Apply(std::string_view json) const;

 private:
  void Compare(const DataType& now, const DataType& then);
  const DataField* FieldOf(const DataType& row, const std::string& key,
                           std::string_view json) const;

  const DataType* type_;
  /// By field id, each as a JSON string.
  std::map<int, std::set<std::string>> former_;
};

}  // namespace lakepact::app
