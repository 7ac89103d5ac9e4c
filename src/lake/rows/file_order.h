#pragma once

// The order that the names and times of files give the changes to a key.

#include <cstdint>
#include "lake/write/arrival.h"

namespace lakepact::table {

/// The overtaker of `arrival` whose rows have this sequence number, or null.
const Arrival::Overtaker* FindOvertaker(const Arrival& arrival, int64_t number);

/// An overtaker without a name is a rival: rows of the same delivery, in this run or an earlier
/// one, of which nothing tells whether they are newer.
inline bool IsRival(const Arrival::Overtaker& overtaker) { return overtaker.name.empty(); }

/// Checks that no row of one key meets a rival, and that the names and times of their files agree
/// about their order.
class FileOrderCheck {
 public:
  /// Takes the sequence number of the key's stored version, or 0.
  explicit FileOrderCheck(int64_t stored_number) : stored_number_(stored_number) {}

  /// Takes the arrival of the key's next row, which outlives it. Throws Error with kChangeOrder.
  void Next(const Arrival& arrival);

 private:
  int64_t stored_number_;
  const Arrival* previous_ = nullptr;
  const Arrival* newest_ = nullptr;
};

}  // namespace lakepact::table
