#include "lake/views/iceberg/iceberg_view.h"

#include "lake/views/iceberg/needed_files.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/publisher.h"
#include "lake/views/iceberg/readers.h"
#include "lake/views/iceberg/registration.h"
#include "lake/views/iceberg/source.h"
#include "lake/views/iceberg/verify_view.h"
#include "lake/views/iceberg/withdrawal.h"
#include "lake/views/publish.h"

namespace lakepact::publish {
namespace {

/// Nullopt if the table has no view.
std::optional<ViewFolder> FindViewFolder(const paimon::Store& store,
                                         const std::optional<paimon::TableSchema>& schema) {
  if (!schema) return std::nullopt;
  return ParseViewOptions(schema->options).transform([&](const ViewOptions& options) {
    return ViewFolder(store.fs(), ViewDirectory(store.root(), options));
  });
}

/// Nullopt also if the view is yet to be made.
std::optional<iceberg::TableMetadata> ReadCurrentView(const paimon::Store& store) {
  const std::optional<ViewFolder> folder = FindViewFolder(store, store.LatestSchema());
  return folder ? ReadOwnView(store, *folder, folder->List()) : std::nullopt;
}

class Iceberg final : public View {
 public:
  std::string_view title() const override { return kIcebergView; }

  void ValidateOptions(const paimon::Options& options) const override {
    ValidateViewOptions(options);
  }

  void ValidateTable(const paimon::Store& store, std::span<const DataField> fields,
                     const paimon::Options& options) const override {
    const std::optional<ViewOptions> view = ParseViewOptions(options);
    if (!view) return;
    if (view->catalog) ValidateCatalog(*view->catalog);
    RefuseUnappliedDeletes(*view);
    ToIcebergFields(fields);
    ValidateViewFolder(store, *view);
  }

  void ValidateFiles(const paimon::Store& store, const paimon::TableSchema& schema) const override {
    const std::optional<ViewOptions> options = ParseViewOptions(schema.options);
    if (!options) return;
    const Rule rule(schema, *options);
    const std::optional<paimon::Snapshot> latest = store.LatestSnapshot();
    if (!latest) return;
    const Schemas schemas(store, schema);
    const DataFiles files(store.root(), schemas);
    for (const paimon::ManifestEntry& entry : store.LiveEntries(*latest)) {
      if (rule.Shows(entry)) files.Convert(entry);
    }
  }

  std::optional<std::string> Publish(const paimon::Store& store,
                                     const Publication& publication) const override {
    return PublishIceberg(store, publication);
  }

  void Rebuild(const paimon::Store& store) const override { RebuildIceberg(store); }

  void Withdraw(const paimon::Store& store, const paimon::Options& options, bool dry_run,
                Withdrawn& withdrawn) const override {
    WithdrawIceberg(store, options, dry_run, withdrawn);
  }

  std::optional<ViewState> State(const paimon::Store& store) const override {
    const std::optional<paimon::TableSchema> schema = store.LatestSchema();
    const std::optional<ViewFolder> folder = FindViewFolder(store, schema);
    if (!folder) return std::nullopt;
    const Listing listing = folder->List();
    const std::optional<iceberg::TableMetadata> view = ReadOwnView(store, *folder, listing);
    const std::optional<paimon::Snapshot> latest = store.LatestSnapshot();
    if (!view) return ViewState{.is_behind = latest.has_value()};
    const iceberg::Snapshot& shown = *view->CurrentSnapshot();
    // A rollback by Java reuses ids, and Java's publisher does not say which commit it saw.
    const bool is_current = latest && shown.snapshot_id == latest->id &&
                            view->current_schema_id == schema->id &&
                            (!IsStamped(shown) || IsMadeFrom(shown, *latest));
    return ViewState{.location = folder->VersionPath(listing.newest()),
                     .snapshot_id = shown.snapshot_id,
                     .is_behind = !is_current};
  }

  void Verify(Audit& audit, const paimon::TableSchema& schema) const override {
    VerifyIceberg(audit, schema);
  }

  std::set<std::string> DataFileNames(const paimon::Store& store) const override {
    const std::optional<iceberg::TableMetadata> view = ReadCurrentView(store);
    return view ? ListDataFileNames(store.fs(), *view) : std::set<std::string>();
  }

  std::set<int64_t> SnapshotsWithEmptiedPartitions(const paimon::Store& store,
                                                   const FileFilter& counts) const override {
    const std::optional<iceberg::TableMetadata> view = ReadCurrentView(store);
    return view ? FindEmptiedPartitions(store.fs(), *view, counts) : std::set<int64_t>();
  }
};

}  // namespace

const View& IcebergView() {
  static const Iceberg kView;
  return kView;
}

}  // namespace lakepact::publish
