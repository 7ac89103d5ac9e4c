#pragma once

#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "contract/model.h"

namespace lakepact::rules {

/// One column of a key, in SQL. Inside arrays, a row has a value for each element.
class KeyColumn {
 public:
  /// `path` names the fields from the top, and leaves out the elements of arrays.
  explicit KeyColumn(const std::vector<const contract::Field*>& path);

  /// For a field of `asset`.
  static KeyColumn Of(const contract::Asset& asset, const cast::FieldRef& field);

  /// Values of unlike types are compared as text.
  std::string ComparedWith(const KeyColumn& other) const;

  const contract::Field* top() const { return top_; }
  bool in_map() const { return in_map_; }

 private:
  const contract::Field* top_;
  std::string sql_;
  contract::TypeKind family_ = contract::TypeKind::kString;
  bool is_list_ = false;
  bool in_map_ = false;
};

/// It is text, and its mask is `mask`.
bool IsTextMasked(const contract::Field& field, contract::Mask mask);

}  // namespace lakepact::rules
