#include "sinks/merge/key_groups.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/rows/columns.h"
#include "lake/rows/keys.h"

namespace lakepact::sink {
namespace {

// The columns that follow a row's own while it is sorted.
enum Extra { kPosition, kCounter, kNumber, kTraits };

constexpr int64_t kRowMask = (int64_t{1} << kRowBits) - 1;

std::vector<int64_t> PositionsOf(const table::BatchRole& role, int64_t count) {
  if (!role.positions.empty()) return role.positions;
  return role.position > 0 ? table::CountFrom(role.position, count)
                           : std::vector(count, role.position);
}

int64_t NumberOf(const table::Arrival& arrival, int64_t row) {
  const auto part = arrival.earlier_parts.lower_bound(row);
  const int64_t first = part == arrival.earlier_parts.end() ? arrival.first : part->second;
  return first == 0 ? 0 : first + std::min(row, arrival.span - 1);
}

std::vector<int32_t> KeyStarts(const arrow::RecordBatch& rows, const std::vector<int>& key) {
  const lsm::Keys keys(rows, key);
  std::vector<int32_t> starts = {0};
  for (int32_t row = 1; row < keys.size(); ++row) {
    if (std::is_neq(keys.Compare(row, keys, row - 1))) starts.push_back(row);
  }
  return starts;
}

}  // namespace

KeyGroups::KeyGroups(int width, std::vector<int> key, std::vector<table::Arrival> arrivals,
                     int64_t memory_limit)
    : width_(width),
      key_(std::move(key)),
      arrivals_(std::move(arrivals)),
      memory_limit_(memory_limit / 2),
      incoming_(Order(), memory_limit_) {
  ForgetStored();
}

void KeyGroups::ForgetStored() { stored_.emplace(Order(), memory_limit_); }

lsm::RowOrder KeyGroups::Order() const {
  lsm::RowOrder order{.key_columns = key_};
  order.key_columns.insert(order.key_columns.end(), {width_ + kPosition, width_ + kCounter});
  return order;
}

void KeyGroups::AddIncoming(const arrow::RecordBatch& rows, const table::BatchRole& role) {
  std::vector<int64_t> positions = PositionsOf(role, rows.num_rows());
  std::vector<int64_t> numbers(positions.size());
  for (size_t i = 0; i < positions.size() && !arrivals_.empty(); ++i) {
    if (positions[i] < 0) continue;
    const table::Arrival& arrival = arrivals_.at(positions[i] >> kRowBits);
    const int64_t row = positions[i] & kRowMask;
    numbers[i] = NumberOf(arrival, row);
    positions[i] = (int64_t{arrival.rank} << kRowBits) + row;
  }
  incoming_.Add(
      Numbered(rows, std::move(positions), std::move(numbers), TraitIds(role, rows.num_rows())));
}

std::vector<int64_t> KeyGroups::TraitIds(const table::BatchRole& role, int64_t count) {
  std::vector<int64_t> ids(count);
  if (role.deletes.empty() && role.absent.empty() && !role.remembered) return ids;
  std::vector<size_t> next(role.absent.size());
  RowTraits traits{.remembered = role.remembered};
  const std::scoped_lock lock(mutex_);
  for (int32_t row = 0; row < count; ++row) {
    traits.deletes = !role.deletes.empty() && role.deletes[row];
    traits.lacks.clear();
    for (auto at = next.begin(); const auto& [column, rows] : role.absent) {
      if (*at < rows.size() && rows[*at] == row) {
        traits.lacks.push_back(column);
        ++*at;
      }
      ++at;
    }
    const auto [id, is_new] = trait_ids_.try_emplace(traits, std::ssize(traits_));
    if (is_new) traits_.push_back(traits);
    ids[row] = id->second;
  }
  return ids;
}

void KeyGroups::AddStored(const arrow::RecordBatch& rows) {
  const int64_t count = rows.num_rows();
  const auto* const numbers = rows.column_data(width_)->GetValues<int64_t>(1);
  const auto* const kinds = rows.column_data(width_ + 1)->GetValues<int8_t>(1);
  std::vector<int64_t> positions(count);
  for (int64_t row = 0; row < count; ++row) {
    positions[row] = lsm::IsRetraction(kinds[row]) ? kRemembered : kStored;
  }
  stored_->Add(Numbered(rows, std::move(positions), {numbers, numbers + count},
                        std::vector<int64_t>(count)));
}

BatchPtr KeyGroups::Numbered(const arrow::RecordBatch& rows, std::vector<int64_t> positions,
                             std::vector<int64_t> numbers, std::vector<int64_t> trait_ids) {
  const int64_t count = rows.num_rows();
  std::vector<ArrayPtr> columns = rows.columns();
  columns.resize(width_);
  columns.push_back(Int64Column(std::move(positions)));
  columns.push_back(Int64Column(table::CountFrom(added_.fetch_add(count), count)));
  columns.push_back(Int64Column(std::move(numbers)));
  columns.push_back(Int64Column(std::move(trait_ids)));
  return BatchOf(columns);
}

KeyRows KeyGroups::Split(BatchPtr sorted, std::vector<int32_t> starts) const {
  const auto extra = [&](Extra column) {
    return std::span(sorted->column_data(width_ + column)->GetValues<int64_t>(1),
                     sorted->num_rows());
  };
  std::vector<ArrayPtr> columns = sorted->columns();
  columns.resize(width_);
  return {.rows = BatchOf(columns),
          .starts = std::move(starts),
          .positions = extra(kPosition),
          .numbers = extra(kNumber),
          .trait_ids = extra(kTraits),
          .all_traits = traits_,
          .sorted = std::move(sorted)};
}

// The last key of a batch may go on in the next, so it waits.
KeyGroups::Stream KeyGroups::Read() {
  return [this, sorted = lsm::Merge({stored_->Read(), incoming_.Read()}, {.order = Order()}),
          waiting = BatchPtr(), ended = false]() mutable -> std::optional<KeyRows> {
    if (ended) return std::nullopt;
    while (BatchPtr rows = sorted()) {
      if (waiting) rows = datafile::Join({waiting, rows});
      std::vector<int32_t> starts = KeyStarts(*rows, key_);
      const int32_t last = starts.back();
      waiting = rows->Slice(last);
      if (last > 0) return Split(rows->Slice(0, last), std::move(starts));
    }
    ended = true;
    if (!waiting) return std::nullopt;
    return Split(waiting, {0, static_cast<int32_t>(waiting->num_rows())});
  };
}

ArrayPtr BlankColumn(const DataField& field, int64_t count) {
  const auto no_columns = arrow::RecordBatch::Make(arrow::schema({}), count, arrow::ArrayVector());
  return table::Blanked({field}, *no_columns, {})->column(0);
}

BatchPtr AsStored(const arrow::RecordBatch& rows, bool remembered) {
  const int64_t count = rows.num_rows();
  const lsm::RowKind kind = remembered ? lsm::RowKind::kUpdateBefore : lsm::RowKind::kInsert;
  std::vector<ArrayPtr> columns = rows.columns();
  columns.push_back(Int64Column(std::vector<int64_t>(count)));
  columns.push_back(std::make_shared<arrow::Int8Array>(
      count, arrow::Buffer::FromVector(std::vector(count, std::to_underlying(kind)))));
  return BatchOf(columns);
}

}  // namespace lakepact::sink
