#pragma once

// A merge of all of a bucket's runs could drop every retraction. It keeps them, so that
// an older change which arrives late still loses to them. They get files of their own just below
// the top level, since some readers take the top level's rows as they are.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/lsm/rewrite.h"
#include "lake/paimon/lsm/run_writer.h"

namespace lakepact::lsm {

inline constexpr std::string_view kDeleteRetention = "lakepact.deletes.time-retained";

/// In milliseconds; without end by default. Throws Error with kInvalidArgument.
int64_t DeleteRetention(const paimon::Options& options);

/// The file was written under `ForKeptDeletes`, so it hides no row of the top level. Its creation
/// time is that of its oldest delete.
bool HoldsKeptDeletes(const paimon::DataFileMeta& file);

/// `schema`, with the prefix that names such files.
paimon::TableSchema ForKeptDeletes(paimon::TableSchema schema);

/// Destroying it before `Finish` returns removes its files.
class KeptDeletes {
 public:
  /// The arguments outlive it.
  KeptDeletes(const paimon::DataFiles& data, const Layout& layout, const Rewrite& rewrite);

  /// Takes the retractions out of the next merged rows.
  std::shared_ptr<arrow::RecordBatch> Divert(std::shared_ptr<arrow::RecordBatch> rows);
  std::vector<paimon::ManifestEntry> Finish();

 private:
  bool Keeps(int8_t kind, int64_t number);
  RunWriter& Writer();

  const paimon::DataFiles& data_;
  const Layout& layout_;
  const Rewrite& rewrite_;
  int64_t now_millis_;
  int64_t oldest_millis_;
  int64_t horizon_millis_;
  /// The time that is assumed for deletes whose sequence numbers are not clock readings.
  int64_t unclocked_millis_ = 0;
  std::optional<RunWriter> writer_;
};

}  // namespace lakepact::lsm
