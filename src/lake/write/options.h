#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "lake/write/arrival.h"
#include "support/base/row_position.h"

namespace lakepact::table {

struct WriteOptions {
  int64_t memory_limit = int64_t{256} << 20;
  /// Values of some or all partition columns, as a user types them. Every row must lie within
  /// them, and an overwrite replaces all the partitions that match.
  std::map<std::string, std::string> partition;
  /// Of the rows of a key, stored or written, the one that is greatest in this column wins. The
  /// columns that the table orders by count before it, and the rows' order after it.
  std::string order_by;
  /// Replaces the partitions that hold written rows, or all of an unpartitioned table.
  bool overwrite = false;
  /// Some batches may have `BatchRole::absent` columns.
  bool may_lack_columns = false;
  /// For a key table: one for each input that a `BatchRole::position` names. If it is empty, all
  /// rows arrive with the commit.
  std::vector<Arrival> arrivals;
  /// The rows arrived long ago, and lose to the changes that have come since.
  bool replays = false;
  /// For a key table: the rows are worked out from those that `Writer::ReadStored` gives, and have
  /// all of the table's columns. If another writer changes any row, they are worked out again.
  bool derived = false;
};
LAKEPACT_WIRE(WriteOptions, memory_limit, partition, order_by, overwrite, may_lack_columns,
              arrivals, replays, derived);

/// What a key table needs to know of a batch, beyond its values.
struct BatchRole {
  /// Of the written rows of a key the last wins. This numbers the batch's first row, and the others
  /// follow it. With 0, the order of the calls decides.
  int64_t position = 0;
  /// Empty, or for each row whether it deletes its key. Such a row may be null in other columns.
  std::vector<bool> deletes;
  /// Each row's position, if there are gaps between them; otherwise empty.
  std::vector<int64_t> positions;
  /// By column of the batch, the rows whose input lacks it, ascending. They are null there, and in
  /// a merge they keep the stored value.
  std::map<int, std::vector<int32_t>> absent;
  /// The rows hide their keys from readers as deletes do, but are stored whole and for good.
  bool remembered = false;
};
LAKEPACT_WIRE(BatchRole, position, deletes, positions, absent, remembered);

}  // namespace lakepact::table
