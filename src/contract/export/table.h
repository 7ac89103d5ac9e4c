#pragma once

#include <string>
#include <vector>

#include "contract/model.h"

namespace lakepact::schema_export {

/// A field, or a part of a collection, with its place in the asset.
struct Column {
  enum class Role { kNamed, kElement, kKey, kValue };

  const contract::Field* field = nullptr;
  Role role = Role::kNamed;
  /// The stored name, or `element`, `key` or `value`.
  std::string name;
  /// For messages: `stops[].berth`, `prices.value`.
  std::string path;
  bool nullable = true;
  /// The format cannot hold it, and that has been reported.
  bool refused = false;
  /// Its places in the primary key and among the partition columns, from 1; else 0.
  int key_position = 0;
  int partition_position = 0;
  /// Set by `AssignFieldIds`.
  int id = 0;
  std::vector<Column> children;

  const contract::Type& type() const { return field->type; }
};

/// An asset, resolved for one target. It points into the contract.
struct Table {
  const contract::Contract* contract = nullptr;
  const contract::Asset* asset = nullptr;
  std::vector<Column> columns;
};

/// Depth first in source order, a parent before its children.
template <typename Columns, typename Visit>
void ForEachColumn(Columns& columns, const Visit& visit) {
  for (auto& column : columns) {
    visit(column);
    ForEachColumn(column.children, visit);
  }
}

/// The width of the narrowest signed integer that holds every value of an integer type.
inline int SignedBits(const contract::Type& type) { return type.bits * (type.is_unsigned ? 2 : 1); }

}  // namespace lakepact::schema_export
