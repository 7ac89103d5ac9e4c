#include "lake/paimon/table/key_versions.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/table/absent_marks.h"
#include "lake/paimon/table/key_rows.h"
#include "support/columnar/reorder.h"
#include "support/columnar/status.h"

namespace lakepact::table {

Versioner::Versioner(const KeyPlan& plan, const WriteOptions& options)
    : plan_(plan),
      ignores_deletes_(paimon::IgnoresDeletes(plan.binding.schema.options)),
      tombstone_columns_(TombstoneColumns(plan.binding.schema)) {
  tombstone_columns_.push_back(options.order_by);
  for (const Arrival& arrival : options.arrivals) ranks_.push_back(arrival.rank);
}

std::vector<int64_t> Versioner::PositionsOf(const BatchRole& role, int64_t count) {
  std::vector<int64_t> positions =
      role.positions.empty()
          ? CountFrom(role.position != 0 ? role.position : arrived_.fetch_add(count), count)
          : role.positions;
  if (ranks_.empty()) return positions;
  for (int64_t& position : positions) {
    const int64_t input = position >> kRowBits;
    position += (ranks_.at(input) - input) * (int64_t{1} << kRowBits);
  }
  return positions;
}

void Versioner::Add(const arrow::RecordBatch& batch, const BatchRole& role, Chunker& out) {
  const Conformer& conformer = plan_.binding.conformer;
  const int64_t count = batch.num_rows();
  std::vector<int64_t> positions = PositionsOf(role, count);
  const columnar::ArrayPtr marks =
      plan_.marks_absent ? MarkAbsent(plan_.binding, role, count) : nullptr;
  const auto add = [&](const arrow::RecordBatch& values, std::vector<int64_t> numbers,
                       lsm::RowKind kind, const columnar::ArrayPtr& absent) {
    const BatchPtr rows =
        WithVersions(plan_.layout, *conformer.Conform(values), std::move(numbers), kind);
    out.Add(absent ? columnar::Unwrap(rows->AddColumn(rows->num_columns(), "_ABSENT", absent))
                   : rows);
  };
  const lsm::RowKind whole = role.remembered ? lsm::RowKind::kUpdateBefore : lsm::RowKind::kInsert;
  if (!std::ranges::contains(role.deletes, true))
    return add(batch, std::move(positions), whole, marks);
  for (const bool deletes : {false, true}) {
    std::vector<int32_t> rows;
    std::vector<int64_t> numbers;
    for (int32_t row = 0; row < count; ++row) {
      if (role.deletes.at(row) != deletes) continue;
      rows.push_back(row);
      numbers.push_back(positions[row]);
    }
    if (rows.empty() || (deletes && ignores_deletes_)) continue;
    BatchPtr values = TakeRows(batch, rows);
    if (deletes) values = Blanked(conformer.given(), *conformer.Named(*values), tombstone_columns_);
    add(*values, std::move(numbers), deletes ? lsm::RowKind::kDelete : whole,
        marks ? columnar::Reorder(*marks, rows) : nullptr);
  }
}

}  // namespace lakepact::table
