#include "run/pass/absent_columns.h"

#include <algorithm>
#include <string>
#include <utility>

#include "formats/input/columns.h"
#include "run/pass/output_rows.h"

namespace lakepact::pipeline {

AbsentColumns::AbsentColumns(const Job& job) : job_(job) {
  // A step may give a required column a default.
  const bool is_transformed = !job.asset().execution.transformations.empty();
  for (const cast::FieldRef& field : job.stored_fields()) {
    const std::vector<std::string> origins = job.OriginsOf(field);
    if (origins.empty() || (!field.field().nullable && !is_transformed)) continue;
    const auto may_lack = [&](const source::Input& input) {
      const auto has = [&](const std::string& name) {
        return source::FindColumn(input.columns, name).has_value();
      };
      return input.records_may_lack() ||
             (input.columns_known && !std::ranges::all_of(origins, has));
    };
    if (std::ranges::none_of(job.source().inputs(), may_lack)) continue;
    lacking_.try_emplace(field.path.front(), job.asset(), job.source(), field.path.front());
  }
}

std::map<int, columnar::Rows> AbsentColumns::In(const cast::Batch& batch,
                                                const Verdict& verdict) const {
  std::map<int, columnar::Rows> absent;
  for (const auto& [column, lacking] : lacking_) {
    columnar::Rows rows = lacking.In(batch, column);
    const cast::FieldRef& field = job_.stored_fields()[column];
    if (std::ranges::contains(job_.options().changes.order_columns, field.name)) {
      // Programs often leave a null out of a JSON record. So if only some rows lack a column that
      // orders changes, they count as null in it, which is the oldest value.
      if (std::ssize(rows) < batch.rows()) continue;
      rows = columnar::NullRows(*field.In(batch).values);
    }
    rows = AmongAccepted(rows, verdict);
    if (!rows.empty()) absent[column] = std::move(rows);
  }
  return absent;
}

}  // namespace lakepact::pipeline
