#include "front/tables/commit_report.h"

#include <fmt/format.h>

#include "lake/paimon/table/dropped_retractions.h"
#include "lake/paimon/table/table.h"
#include "lake/paimon/upkeep/maintain.h"
#include "lake/views/publish.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::app {

CommitReport CommitAndPublish(const paimon::Store& store, std::string table,
                              const std::function<void(CommitReport&)>& change,
                              Diagnostics& findings) {
  CommitReport report{.table = std::move(table)};
  table::RestoreDroppedRetractions(store);
  // A failure here is ignored, since the command may be about to repair its cause. If it lasts, the
  // second attempt below reports it.
  io::BestEffort([&] { publish::PublishUnregistered(store.fs(), store.root()); });
  const auto fail = [&](const Error& error, std::string_view lead, const std::string& advice) {
    findings.Add(publish::DescribeFailure(codes::kPublishFailed, error, lead, advice));
    report.publishing_failed = true;
  };
  try {
    change(report);
  } catch (const Error& error) {
    if (error.code() != codes::kCatalogBehind) throw;
    fail(error, "the table's old files stay, since ", "repeat the command");
    return report;
  }
  try {
    if (!report.snapshot_id) report.snapshot_id = store.LatestSnapshotId();
    report.iceberg_metadata = publish::Publish(store.fs(), store.root()).Of(publish::kIcebergView);
    report.published = report.iceberg_metadata.has_value();
  } catch (const Error& error) {
    fail(error, report.committed ? "the change is committed, but " : "",
         fmt::format("catch it up with: lakepact table publish {}", report.table));
  }
  return report;
}

CommitReport CommitAndMaintain(const paimon::Store& store, std::string table,
                               const std::function<void(CommitReport&)>& change,
                               Diagnostics& findings) {
  CommitReport report = CommitAndPublish(store, std::move(table), change, findings);
  if (report.committed && !report.publishing_failed) {
    upkeep::MaintainAfterCommit({store.fs(), io::Absolute(store.root())}, report.iceberg_metadata,
                                findings);
  }
  return report;
}

}  // namespace lakepact::app
