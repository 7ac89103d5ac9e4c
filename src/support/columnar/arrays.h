#pragma once

// Small operations on Arrow arrays. All throw Error with kInternal if Arrow refuses.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace lakepact::columnar {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using TypePtr = std::shared_ptr<arrow::DataType>;

/// Positions in an array, ascending and distinct.
using Rows = std::vector<int32_t>;

Rows Union(const Rows& a, const Rows& b);
Rows Difference(const Rows& a, const Rows& b);

Rows NullRows(const arrow::Array& array);

ArrayPtr Nulls(const TypePtr& type, int64_t length);
ArrayPtr TextArray(const std::vector<std::string_view>& values);

/// `array` with plain values: no dictionary or extension, and text and bytes with 32-bit offsets.
ArrayPtr Plain(const ArrayPtr& array);

/// The converted array, or null if Arrow cannot convert every value without loss.
ArrayPtr TryCast(const ArrayPtr& array, const TypePtr& type);

ArrayPtr Take(const ArrayPtr& array, const Rows& rows);

/// A filter for `Keep` that leaves out `dropped`.
ArrayPtr AllBut(const Rows& dropped, int64_t length);
ArrayPtr Keep(const ArrayPtr& array, const ArrayPtr& filter);

/// A copy of the validity bitmap from offset 0, with `also_null` cleared; null if none is null.
std::shared_ptr<arrow::Buffer> Validity(const arrow::Array& array, const Rows& also_null = {});

ArrayPtr WithNulls(const ArrayPtr& array, const Rows& rows);

/// A struct, list or map, taken apart.
struct NestedParts {
  int64_t length = 0;
  std::shared_ptr<arrow::Buffer> validity;
  /// Lists and maps: `length + 1` positions in the children, from 0. A null entry is empty.
  std::vector<int32_t> offsets;
  /// A struct's fields, null where the struct is; a list's elements; a map's keys and values.
  std::vector<ArrayPtr> children;
};

/// `array` is a struct, a map or any kind of list.
NestedParts Split(const ArrayPtr& array);

/// The reverse of `Split`. `type` is a struct, list or map, and the children have its types.
ArrayPtr Assemble(const TypePtr& type, const NestedParts& parts);

/// The entries that hold the children at `child_rows`. Empty offsets stand for a struct.
Rows Parents(const std::vector<int32_t>& offsets, const Rows& child_rows);

}  // namespace lakepact::columnar
