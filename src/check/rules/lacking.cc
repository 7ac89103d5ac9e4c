#include "check/rules/lacking.h"

#include <arrow/array/array_base.h>

#include "formats/input/columns.h"

namespace lakepact::rules {

Lacking::Lacking(const contract::Asset& asset, const cast::TypedSource& source, int column)
    : column_(column),
      transformed_(!asset.execution.transformations.empty()),
      possible_(transformed_) {
  by_input_.reserve(source.inputs().size());
  for (const source::Input& input : source.inputs()) {
    by_input_.push_back(input.columns_known &&
                        !source::FindColumn(input.columns, source.fields()[column].name));
    possible_ = possible_ || by_input_.back() || input.records_may_lack();
  }
}

columnar::Rows Lacking::In(const cast::Batch& batch, size_t place) const {
  const std::vector<columnar::Rows>& lacking = batch.origin.lacking;
  if (transformed_) return place < lacking.size() ? lacking[place] : columnar::Rows();
  const bool in_all = by_input_[batch.origin.input];
  if (!in_all && (place >= lacking.size() || lacking[place].empty())) return {};
  // A folder's name may have given the column a value.
  columnar::Rows nulls = columnar::NullRows(*batch.columns[column_].values);
  if (in_all) return nulls;
  return columnar::Difference(nulls, columnar::Difference(nulls, lacking[place]));
}

}  // namespace lakepact::rules
