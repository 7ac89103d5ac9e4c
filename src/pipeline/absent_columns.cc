#include "pipeline/absent_columns.h"

#include <algorithm>
#include <string>
#include <utility>

#include "pipeline/output_rows.h"
#include "source/columns.h"

namespace lakepact::pipeline {
namespace {

// Such rows say for themselves what they lack, and may hold a step's default there.
bool IsTransformed(const Job& job) { return !job.asset().execution.transformations.empty(); }

}  // namespace

AbsentColumns::AbsentColumns(const Job& job) : job_(job), by_input_(job.source().inputs().size()) {
  const std::vector<source::Input>& inputs = job.source().inputs();
  for (const cast::FieldRef& field : job.stored_fields()) {
    const std::vector<std::string> origins = job.OriginsOf(field);
    if (origins.empty() || (!field.field().nullable && !IsTransformed(job))) continue;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto has = [&](const std::string& name) {
        return source::FindColumn(inputs[i].columns, name).has_value();
      };
      const bool lacks = inputs[i].columns_known && std::ranges::none_of(origins, has);
      if (lacks && !IsTransformed(job)) by_input_[i].push_back(field.path.front());
      any_ = any_ || lacks || inputs[i].is_json();
    }
  }
}

std::map<int, columnar::Rows> AbsentColumns::In(const cast::Batch& batch,
                                                const Verdict& verdict) const {
  std::map<int, columnar::Rows> absent;
  if (!any_) return absent;
  const std::vector<columnar::Rows>& lacking = batch.origin.lacking;
  for (const cast::FieldRef& field : job_.stored_fields()) {
    const int column = field.path.front();
    const bool in_all = std::ranges::binary_search(by_input_[batch.origin.input], column);
    if (!in_all && (column >= std::ssize(lacking) || lacking[column].empty())) continue;
    // A folder's name may have given the column a value.
    columnar::Rows rows = columnar::NullRows(*field.In(batch).values);
    if (!in_all) {
      // Programs leave a null out of a JSON record, and a null is the oldest value.
      const bool orders = std::ranges::contains(job_.options().changes.order_columns, field.name);
      if (orders && std::ssize(lacking[column]) < batch.rows()) continue;
      rows = IsTransformed(job_) && !orders
                 ? lacking[column]
                 : columnar::Difference(rows, columnar::Difference(rows, lacking[column]));
    }
    rows = AmongAccepted(rows, verdict);
    if (!rows.empty()) absent[column] = std::move(rows);
  }
  return absent;
}

}  // namespace lakepact::pipeline
