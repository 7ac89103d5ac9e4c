#pragma once

// Which columns of some rows hold values that came masked.

#include <map>
#include <string>
#include <string_view>

#include "schemas/table/masks.h"

namespace lakepact::pipeline {

struct MaskedColumn {
  /// By what follows the column's name in a path, in lower case.
  table::StoredMasks masks;
  /// If it is not empty, the values are neither real nor masked, but computed from this column of
  /// the input, which came masked.
  std::string computed_from;
  /// The input's column that `masks` belong to.
  std::string origin;

  bool is_real() const { return masks.empty() && computed_from.empty(); }
  /// What any function of the values gives.
  MaskedColumn Computed() const;
  /// The same for one that changes no hash, as `lower` does.
  MaskedColumn Lowered() const;
  /// What lies at `suffix`, such as `.number` or `[]`.
  MaskedColumn Inside(std::string_view suffix) const;
  /// Makes it a column whose values may also be those of `other`.
  void Mix(const MaskedColumn& other);
};

class MaskedColumns {
 public:
  MaskedColumns() = default;
  explicit MaskedColumns(const table::StoredMasks& masks);

  /// Names match whatever their case, and with spaces for underscores.
  MaskedColumn Find(std::string_view name) const;
  void Set(std::string_view name, MaskedColumn column);
  /// Mixes each of `other` into the column of its name.
  void Mix(const MaskedColumns& other);

  /// Lets any column that is not set later be computed from any of these.
  void Obscure();
  /// What a function of all of them gives.
  MaskedColumn Computed() const;

  bool empty() const { return Computed().is_real(); }

 private:
  std::map<std::string, MaskedColumn> columns_;
  MaskedColumn others_;
};

}  // namespace lakepact::pipeline
