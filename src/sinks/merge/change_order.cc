#include "sinks/merge/change_order.h"

#include <fmt/format.h>
#include <algorithm>

#include "lake/rows/file_order.h"
#include "lake/rows/row_order.h"
#include "lake/write/commit.h"

namespace lakepact::sink {

bool ColumnOrder::IsOlder(int32_t a, int32_t b) const {
  return std::is_lt(columns_.Compare(values_, a, values_, b));
}

bool ColumnOrder::Loses(int32_t row, int32_t other) const {
  if (!IsOlder(row, other)) return false;
  for (size_t i = 0; i < columns_.columns().size(); ++i) {
    if (!std::ranges::contains(input_.traits(row).lacks, columns_.columns()[i])) continue;
    throw Error(codes::kChangeOrder,
                fmt::format("the input lacks \"{}\", so nothing tells whether its rows are newer "
                            "than those that their keys have",
                            columns_.names()[i]),
                "add the column to the data");
  }
  return true;
}

void ColumnOrder::SortEachInput(std::vector<int32_t>& rows) const {
  if (rows.size() < 2 || columns_.columns().empty()) return;
  std::ranges::stable_sort(rows, [&](int32_t a, int32_t b) {
    return input_.RankOf(a) != input_.RankOf(b) ? input_.RankOf(a) < input_.RankOf(b)
                                                : IsOlder(a, b);
  });
}

ArrivalOrder::ArrivalOrder(const table::WriteOptions& options) : options_(options) {
  for (int64_t i = 0; i < std::ssize(options.arrivals); ++i) inputs_[options.arrivals[i].rank] = i;
}

bool ArrivalOrder::LeavesOut(const KeyRows& input, int32_t row, int64_t stored_number) {
  const bool is_overtaken =
      !inputs_.empty() && table::FindOvertaker(ArrivalOf(input, row), stored_number) != nullptr;
  if (!options_.replays || !lsm::IsClockNumber(stored_number)) return is_overtaken;
  if (stored_number <= input.numbers[row] && !is_overtaken) return false;
  ++left_out_;
  return true;
}

void ArrivalOrder::Sift(const KeyRows& input, size_t key, std::vector<int32_t>& rows) {
  if (inputs_.empty() || rows.empty()) return;
  int64_t stored_number = 0;
  for (int32_t row = input.starts[key]; !input.is_incoming(row); ++row) {
    stored_number = std::max(stored_number, input.numbers[row]);
  }
  table::FileOrderCheck files(stored_number);
  for (const int32_t row : rows) files.Next(ArrivalOf(input, row));
  // The parts of a file that grew may have arrived before and after another file.
  if (options_.replays) {
    std::ranges::stable_sort(rows, {}, [&](int32_t row) { return input.numbers[row]; });
  }
  std::erase_if(rows, [&](int32_t row) {
    return options_.replays ? LeavesOut(input, row, stored_number)
                            : table::FindOvertaker(ArrivalOf(input, row), stored_number) != nullptr;
  });
}

void ArrivalOrder::SiftUntimed(const KeyRows& input, std::vector<int32_t>& rows) {
  if (!options_.replays) return;
  left_out_ += std::erase_if(rows, [&](int32_t row) { return input.numbers[row] == 0; });
}

const table::Arrival& ArrivalOrder::ArrivalOf(const KeyRows& input, int32_t row) const {
  return options_.arrivals[inputs_.at(input.RankOf(row))];
}

int64_t ArrivalOrder::GivenPosition(const KeyRows& input, int32_t row) const {
  if (!input.is_incoming(row)) return 0;
  const int64_t rank = input.RankOf(row);
  return input.positions[row] + (inputs_.at(rank) - rank) * (int64_t{1} << kRowBits);
}

}  // namespace lakepact::sink
