#include "sinks/paimon/table_sink.h"

#include <roaring/roaring64map.hh>
#include <utility>

#include "lake/paimon/paths.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/dropped_retractions.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/partition_spec.h"
#include "lake/paimon/table/quarantine_notices.h"
#include "lake/paimon/upkeep/maintain.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/scan/plan.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "sinks/sink.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

int64_t CountLiveRows(const paimon::DataFiles& files, const scan::PlannedFile& file) {
  const int64_t stored = file.entry.file.row_count;
  return CountUnlessDamaged(stored, [&] {
    const auto hidden = scan::TakeDeleteVector(files, file);
    return stored - (hidden ? static_cast<int64_t>(hidden->cardinality()) : 0);
  });
}

class PaimonSink final : public Sink {
 public:
  explicit PaimonSink(table::Table table)
      : table_(std::move(table)), schema_(NeutralSchema(table_.schema())) {}

  const table::Schema& schema() const override { return schema_; }
  bool HasCommits() override { return store().LatestSnapshotId().has_value(); }

  std::optional<table::CommittedRun> FindRun(const std::string& id) override {
    return table_.FindRun(id);
  }

  StoredPartitions ListPartitions() override {
    const table::Binding& binding = table_.binding();
    const std::optional<paimon::Snapshot> snapshot = store().LatestSnapshot();
    StoredPartitions all;
    if (!snapshot) return all;
    const paimon::DataFiles files(store(), binding.schema);
    for (scan::PlannedFile& planned : scan::PlanFiles(files, *snapshot, {})) {
      auto values =
          paimon::DeserializeRow(planned.entry.partition, binding.paths.partition_types());
      AddFile(
          std::move(values),
          [files, file = std::move(planned)] { return CountLiveRows(files, file); }, all);
    }
    return all;
  }

  PartitionPattern ParsePartitions(const std::map<std::string, std::string>& named) const override {
    return table::ParsePartitionSpec(named, schema_);
  }

  void Admit(const table::RunIdentity& run, Diagnostics& findings) override {
    for (const table::RunRecord& lost : table::RequireLostRunsRedone(store(), run)) {
      Diagnostic loss = table::DescribeLoss(store(), lost);
      loss.severity = Severity::kWarning;
      loss.message += "; this run loads them again";
      loss.hint = "on S3, let Java Paimon and lakepact take turns";
      findings.Add(std::move(loss));
    }
  }

  bool Create() override { return table_.Create(); }

  void AnnounceQuarantine(const std::string& place) override {
    table::AnnounceQuarantine(table_.binding(), place);
  }

  void RequireUndisturbed() override { table::RequireUndisturbed(table_.binding()); }

  // The quarantine is published and expired as its table is.
  std::map<std::string, std::string> QuarantineOptions() const override {
    paimon::Options options = publish::QuarantineOptions(schema_.options);
    for (const char* const key : {"data-file.path-directory", "commit.timeout"}) {
      if (const auto found = schema_.options.find(key); found != schema_.options.end())
        options.insert(*found);
    }
    for (const auto& option : schema_.options) {
      if (paimon::IsUpkeepOption(option.first)) options.insert(option);
    }
    options.try_emplace(paimon::kUpkeepOption, "false");
    return options;
  }

  std::unique_ptr<table::Committer> NewCommitter(const table::WriteOptions& options,
                                                 int max_lanes) override {
    return table_.NewCommitter(options, max_lanes);
  }

  std::vector<Diagnostic> evolution() const override { return table_.evolution(); }

  Effects effects() const override {
    Effects effects{.created = table_.binding().is_new};
    for (const Diagnostic& notice : table_.evolution()) {
      if (notice.code == codes::kSchemaEvolved) effects.schema_changes.push_back(notice.message);
    }
    return effects;
  }

  void StoreSchema() override { table_.StoreEvolvedSchema(); }
  Published Publish() override { return {.view_metadata = table_.Publish()}; }

  void Maintain(std::optional<std::string>& view_metadata, Diagnostics& findings) override {
    upkeep::MaintainAfterCommit(store(), view_metadata, findings);
  }

 private:
  const paimon::Store& store() const { return table_.binding().store; }

  table::Table table_;
  table::Schema schema_;
};

}  // namespace

std::unique_ptr<Sink> OpenPaimonSink(FileSystem& fs, const Destination& destination,
                                     OpenOptions options, Diagnostics& findings) {
  auto table = table::Table::Bind(fs, destination.table, std::move(options.definition), findings);
  if (!table.schema().primary_keys.empty()) table::RestoreDroppedRetractions(table.binding().store);
  return std::make_unique<PaimonSink>(std::move(table));
}

std::string PaimonRoot(const table::Location& location) {
  return paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name);
}

std::optional<std::string> PublishPaimonTable(FileSystem& fs, const Destination& destination) {
  const paimon::Store store(fs, destination.Root());
  if (!store.LatestSnapshotId()) return std::nullopt;
  table::RestoreDroppedRetractions(store);
  return publish::Publish(fs, store.root()).Of(publish::kIcebergView);
}

}  // namespace lakepact::sink
