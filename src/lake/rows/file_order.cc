#include "lake/rows/file_order.h"

#include <fmt/format.h>
#include <string_view>
#include "lake/write/commit.h"

namespace lakepact::table {
namespace {

[[noreturn]] void RefuseOrder(std::string_view first, std::string_view second) {
  throw Error(codes::kChangeOrder,
              fmt::format("{} and {} change the same key, and their names and times disagree about "
                          "which is the newer",
                          first, second),
              "pass --file-order names or --file-order times, or name the column that orders the "
              "changes with --order-by");
}

void RefuseRival(const Arrival& arrival, int64_t number) {
  const Arrival::Overtaker* const overtaker = FindOvertaker(arrival, number);
  if (overtaker == nullptr || !IsRival(*overtaker)) return;
  throw Error(
      codes::kChangeOrder,
      fmt::format("one delivery to the source table held a key twice, and the table has not "
                  "kept the order of those rows; one of them is in {}",
                  arrival.name),
      "name the column that orders the changes with --order-by, or in scd2 with "
      "timestamp_field; or remove the older row with `lakepact table delete`");
}

}  // namespace

const Arrival::Overtaker* FindOvertaker(const Arrival& arrival, int64_t number) {
  for (const Arrival::Overtaker& file : arrival.overtakers) {
    if (number >= file.first && number - file.first < file.span) return &file;
  }
  return nullptr;
}

void FileOrderCheck::Next(const Arrival& arrival) {
  RefuseRival(arrival, stored_number_);
  if (previous_ != nullptr) RefuseRival(arrival, previous_->first);
  previous_ = &arrival;
  if (arrival.modified_ms == 0) return;
  if (newest_ == nullptr || arrival.modified_ms > newest_->modified_ms) newest_ = &arrival;
  if (TimesContradict(newest_->modified_ms, arrival.modified_ms))
    RefuseOrder(newest_->name, arrival.name);
  if (const Arrival::Overtaker* const overtaker = FindOvertaker(arrival, stored_number_)) {
    RefuseOrder(arrival.name, overtaker->name);
  }
}

}  // namespace lakepact::table
