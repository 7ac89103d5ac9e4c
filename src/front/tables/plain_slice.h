#pragma once

// What `table write` takes in.

#include <cstdint>
#include <memory>
#include <optional>

#include "contract/model.h"
#include "front/tables/table_write.h"
#include "lake/paimon/table/table.h"
#include "sources/source.h"
#include "sources/tables/source_hold.h"

namespace lakepact::app {

struct PlainSlice {
  /// Null if there is an error in the findings, or if the table has taken all of it.
  std::unique_ptr<source::Source> source;
  /// Only a merge without a run id has none.
  table::RunIdentity run;
  /// The snapshot since which the table has all of this input.
  std::optional<int64_t> taken_in;
  /// As `Slice::acknowledge`.
  source::Acknowledge acknowledge;
};

/// An append and an overwrite are recorded as those of `run` are, so that later ones and replays
/// know of them. `is_partitioned` is said of the table. `opened`, unless it is null, is the
/// request's source from an earlier slice.
PlainSlice OpenPlainSlice(FileSystem& fs, const WriteRequest& request, contract::Strategy strategy,
                          bool is_partitioned, Diagnostics& findings,
                          std::unique_ptr<source::Source> opened = nullptr);

}  // namespace lakepact::app
