#pragma once

// Which tables `table copy` has made of one another, under whatever names they have now.

#include <string>

#include "lake/paimon/store.h"

namespace lakepact::app {

/// What a table has in common with its original and with every copy of either.
class CopyOrigin {
 public:
  /// The origin that a copy has stored. Any other table is its own origin, which its first schema
  /// and its first commit tell. Those also stand in for a copy that has stored none.
  static CopyOrigin Of(const paimon::Store& store);

  /// Stores it in a copy, as `lakepact/origin.json`.
  void StoreIn(const paimon::Store& copy) const;

  /// Whether the two tables are copies of one table, or one is a copy of the other.
  bool IsSharedWith(const CopyOrigin& other) const;

 private:
  /// Stands for the first schema.
  std::string created_;
  /// Tells apart tables that one contract made in the same millisecond. Empty if it is not known.
  std::string first_commit_;
};

}  // namespace lakepact::app
