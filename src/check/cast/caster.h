#pragma once

#include <optional>
#include <vector>

#include "check/cast/scalar.h"
#include "contract/model.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// One field's values in a batch, before and after the cast.
struct Column {
  columnar::ArrayPtr raw;
  /// Null where `raw` is null or blank, and where the cast failed.
  columnar::ArrayPtr values;
  /// The values that are not of the field's type. A failure further down is not repeated here.
  columnar::Rows failed;
  /// Nulls that only stand in for the fields of a null object.
  columnar::Rows without_parent;
  /// Arrays and maps: where each value's entries lie in the children.
  std::vector<int32_t> offsets;
  std::vector<Column> children;
  /// An object held a property that the contract does not declare.
  bool has_undeclared = false;
  /// The objects in which such a property has a value.
  columnar::Rows with_undeclared;
  /// Objects, by property: those that lack it, and hold an undeclared one of nearly its name. It is
  /// empty if there is none for any property.
  std::vector<columnar::Rows> misspelt;
};

/// The rows that `member` lists, in `column` or in any field inside it.
columnar::Rows AtAnyDepth(const Column& column, columnar::Rows Column::* member);

/// The arrays or maps, laid out by `offsets`, in which two of `items` are equal.
columnar::Rows RowsWithRepeats(const std::vector<int32_t>& offsets,
                               const columnar::ArrayPtr& items);

/// Converts one field's values, nested ones too, to their stored type. Thread-safe.
class Caster {
 public:
  /// `field` has been through `CompleteShape` and outlives the caster.
  Caster(const contract::Field& field, Diagnostics& findings);

  /// Nested values may come typed or as JSON text.
  Column Cast(const columnar::ArrayPtr& raw) const;

  const contract::Field& field() const { return field_; }
  const columnar::TypePtr& stored_type() const { return stored_type_; }
  const std::vector<Caster>& children() const { return children_; }
  /// Empty for objects, arrays, maps and vectors.
  const std::optional<ScalarCaster>& scalar() const { return scalar_; }

 private:
  Column CastRespelled(const columnar::ArrayPtr& raw) const;
  columnar::NestedParts Unpack(Column& column) const;
  columnar::NestedParts PickProperties(columnar::NestedParts entries, Column& column) const;

  const contract::Field& field_;
  columnar::TypePtr stored_type_;
  std::vector<Caster> children_;
  std::optional<ScalarCaster> scalar_;
};

}  // namespace lakepact::cast
