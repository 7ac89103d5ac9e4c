#include "lake/views/iceberg/publisher.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "lake/paimon/hold.h"
#include "lake/views/iceberg/advance.h"
#include "lake/views/iceberg/cleanup.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/readers.h"
#include "lake/views/iceberg/refs.h"
#include "lake/views/iceberg/registration.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using iceberg::TableMetadata;

/// Rounds in a row that may end with the newest version where it was.
constexpr int kMaxIdleRounds = 20;

void RefuseLowerVersion(const TableMetadata& view, const ViewOptions& options) {
  if (view.format_version <= options.format_version) return;
  throw Error(codes::kUnsupported,
              fmt::format("the Iceberg view has format version {}, which cannot be lowered to {}",
                          view.format_version, options.format_version),
              fmt::format("keep metadata.iceberg.format-version={}", view.format_version));
}

/// The highest sequence number that the folder's files show.
int64_t LastGeneration(const Listing& listing) {
  int64_t last = 0;
  for (const std::string& name : listing.files)
    last = std::max(last, GenerationOf(name).value_or(0));
  return last;
}

/// The folder of an exact view holds every delete file of the grace period. Once it may be large,
/// it is listed and cleaned up only when its newest version is a multiple of this.
constexpr int64_t kVersionsPerListing = 8;
constexpr int64_t kVersionsOfLargeFolder = 128;

/// A listing of the newest version alone, if that will do and the version is sound.
std::optional<Listing> Glance(const paimon::Store& store, const ViewFolder& folder,
                              const ViewOptions& options) {
  if (!options.exact || options.grace_ms == 0) return std::nullopt;
  const auto hint = ParseInt64(folder.fs().ReadIfExists(folder.HintPath()).value_or(""));
  if (hint < kVersionsOfLargeFolder || hint == std::numeric_limits<int64_t>::max()) {
    return std::nullopt;
  }
  const std::optional<int64_t> newest = folder.NewestFrom(*hint);
  if (!newest) return std::nullopt;
  Listing listing{.versions = {*newest}};
  bool is_sound = false;
  io::BestEffort([&] {
    is_sound = ReadOwnView(store, folder, listing, iceberg::History::kCurrentSnapshot).has_value();
  });
  return is_sound ? std::optional(std::move(listing)) : std::nullopt;
}

/// Brings one table's view up to date. It goes in rounds, each of which starts from storage alone.
class Publisher {
 public:
  /// The view is to reach the snapshot `wanted` at least.
  Publisher(const paimon::Store& store, const paimon::TableSchema& schema, ViewOptions options,
            int64_t wanted, const Publication& publication)
      : store_(store),
        options_(std::move(options)),
        rule_(schema, options_),
        folder_(store.fs(), ViewDirectory(store.root(), options_)),
        wanted_(wanted),
        publication_(publication) {}

  std::string Run() const {
    const bool registers = publication_.registers;
    int64_t highest = 0;
    std::optional<Listing> glance;
    if (!publication_.first_kept) glance = Glance(store_, folder_, options_);
    const bool cleans = !glance || (glance->newest() + 1) % kVersionsPerListing == 0;
    Listing listing = cleans ? folder_.List() : *std::move(glance);
    for (int idle = 0; idle < kMaxIdleRounds; ++idle, Refresh(listing)) {
      if (const auto view = Round(listing, /*afresh=*/false); view && MovePin(listing, *view)) {
        const int64_t version = MoveHint(listing.newest());
        // In this order, since a lagging entry needs the files that cleaning up would delete.
        if (options_.catalog && registers) Register(store_, folder_, *options_.catalog);
        if (cleans && (!options_.catalog || registers)) CleanUp(listing, *view);
        return folder_.VersionPath(version);
      }
      if (listing.newest() > highest) idle = 0;
      highest = std::max(highest, listing.newest());
    }
    throw Error(
        codes::kConflict,
        fmt::format("another writer keeps changing the Iceberg view in {}", folder_.path()));
  }

  void Rebuild() const { Round(folder_.List(), /*afresh=*/true); }

 private:
  /// The newest version, found without a listing where the grace period crowds the folder. Java's
  /// numbering can leave gaps, but has no version beyond the table's newest snapshot.
  std::optional<int64_t> FindNewest(int64_t known) const {
    if (options_.grace_ms == 0 || known == 0) return std::nullopt;
    const std::optional<int64_t> newest = folder_.NewestFrom(known);
    return options_.exact || newest == store_.LatestSnapshotId() ? newest : std::nullopt;
  }

  int64_t Newest(int64_t known) const {
    const std::optional<int64_t> newest = FindNewest(known);
    return newest ? *newest : folder_.List().newest();
  }

  /// The files of the versions that have just come are too new to clean up, so the listing can do
  /// without them.
  void Refresh(Listing& listing) const {
    const int64_t known = listing.newest();
    if (const auto newest = FindNewest(known); newest > known && !publication_.erases) {
      listing.versions.append_range(std::views::iota(known + 1, *newest + 1));
    } else {
      listing = folder_.List();
    }
  }

  /// The view, if it was up to date. The view is read before the table, so a version beyond the
  /// table's newest snapshot is a sign of a rollback and never of a race.
  std::optional<TableMetadata> Round(const Listing& listing, bool afresh) const {
    auto [view, is_damaged] = ReadSoundView(store_, folder_, listing);
    if (!view && !is_damaged && !listing.versions.empty()) return std::nullopt;
    Goal goal{
        .tags = TagsToPublish(store_),
        .first_kept = std::max(store_.EarliestSnapshotId(), publication_.first_kept).value_or(0)};
    const std::optional<int64_t> latest = store_.LatestSnapshotId();
    const std::optional<paimon::TableSchema> schema = store_.LatestSchema();
    if (!latest || !schema) {
      throw Error(codes::kNotFound, fmt::format("the table {} has been dropped", store_.root()));
    }
    paimon::RefuseIfHeld(*schema);
    goal.snapshot_id = *latest;
    std::optional<int64_t> anchor;
    if (view && !is_damaged && !afresh && view->format_version == options_.format_version) {
      if (const auto* found = FindAnchor(store_, *view, rule_.name())) anchor = found->snapshot_id;
    }
    if (anchor && HasOtherCodec(*view, *schema)) anchor.reset();
    if (anchor && anchor == view->current_snapshot_id && view->current_schema_id == schema->id &&
        Meets(*view, goal)) {
      return std::move(view);
    }

    const Schemas schemas(store_, *schema);
    const bool java_has_published = view && !options_.exact && HasJavaPublished(*view);
    TableMetadata base = anchor ? *std::move(view) : Restart(view, schemas.first());
    if (java_has_published) MarkJavaPublished(base);
    if (is_damaged) {
      base.last_sequence_number = std::max(base.last_sequence_number, LastGeneration(listing));
    }
    const DataFiles files(base.location, schemas);
    Advance({store_, folder_, options_, rule_, schemas, files}, listing, std::move(base), anchor,
            goal);
    return std::nullopt;
  }

  /// A reader that lacks the old codec could not read the manifests that a new snapshot inherits.
  bool HasOtherCodec(const TableMetadata& view, const paimon::TableSchema& schema) const {
    return view.current_schema_id < schema.id &&
           ManifestCodec(store_.ReadSchema(view.current_schema_id).options) !=
               ManifestCodec(schema.options);
  }

  bool Meets(const TableMetadata& view, const Goal& goal) const {
    const int64_t head = *view.current_snapshot_id;
    const auto has_expired = [&](const iceberg::Snapshot& snapshot) {
      return snapshot.snapshot_id < std::min(head, goal.first_kept) && !IsTagged(view, snapshot);
    };
    return head >= std::min(wanted_, goal.snapshot_id) && AreTagsDone(view, goal.tags) &&
           AreFilesGuarded(view) && std::ranges::none_of(view.snapshots, has_expired);
  }

  /// What a rebuilt view keeps of `view`: its identity and its counters, or nothing.
  TableMetadata Restart(const std::optional<TableMetadata>& view,
                        const paimon::TableSchema& first_schema) const {
    TableMetadata base{.format_version = options_.format_version,
                       .table_uuid = TableUuid(store_, first_schema),
                       .location = io::ToUri(store_.root())};
    if (!view) return base;
    base.last_sequence_number = view->last_sequence_number;
    if (IsOfDroppedTable(*view, first_schema)) return base;
    RefuseLowerVersion(*view, options_);
    if (!view->table_uuid.empty()) base.table_uuid = view->table_uuid;
    if (HasSameLocation(store_, *view)) base.location = view->location;
    base.last_column_id = view->last_column_id;
    base.next_row_id = view->next_row_id;
    return base;
  }

  /// Moves the pin tag to the view's snapshot. False if a newer version has appeared, since this
  /// may then have moved the tag back from where a faster publisher put it.
  bool MovePin(const Listing& listing, const TableMetadata& view) const {
    if (!options_.exact || !Pin(store_, *view.CurrentSnapshot())) return true;
    return Newest(listing.newest()) == listing.newest();
  }

  /// A slow publisher may overwrite a newer hint, so whoever writes one looks again afterwards.
  int64_t MoveHint(int64_t version) const {
    do {
      version = std::max(version, Newest(version));
    } while (folder_.SetHint(version));
    return version;
  }

  void CleanUp(const Listing& listing, const TableMetadata& view) const {
    if (publication_.erases) return DeleteAllUnlisted(folder_, listing, view);
    try {
      DeleteOldFiles(folder_, listing, view, options_);
    } catch (const Error& error) {
      // The view is published, and the next publication deletes what this one could not.
      if (error.code() != codes::kNotFound && error.code() != codes::kCorrupt &&
          error.code() != codes::kIo && error.code() != codes::kDenied)
        throw;
    }
  }

  const paimon::Store& store_;
  ViewOptions options_;
  Rule rule_;
  ViewFolder folder_;
  int64_t wanted_;
  Publication publication_;
};

}  // namespace

void ValidateViewFolder(const paimon::Store& store, const ViewOptions& options) {
  const ViewFolder folder(store.fs(), ViewDirectory(store.root(), options));
  const std::optional<Listing> glance = Glance(store, folder, options);
  const std::optional<TableMetadata> stored =
      ReadSoundView(store, folder, glance ? *glance : folder.List(),
                    iceberg::History::kCurrentSnapshot)
          .view;
  if (stored && stored->format_version > options.format_version && store.LatestSchema() &&
      !IsOfDroppedTable(*stored, store.ReadSchema(0))) {
    RefuseLowerVersion(*stored, options);
  }
}

std::optional<std::string> PublishIceberg(const paimon::Store& store,
                                          const Publication& publication) {
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema) return std::nullopt;
  std::optional<ViewOptions> options = ParseViewOptions(schema->options);
  if (!options || !options->exact) Unpin(store);
  if (!options) return std::nullopt;
  const std::optional<int64_t> latest = store.LatestSnapshotId();
  if (!latest) return std::nullopt;
  return Publisher(store, *schema, *std::move(options), *latest, publication).Run();
}

void RebuildIceberg(const paimon::Store& store) {
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  const std::optional<int64_t> latest = store.LatestSnapshotId();
  std::optional<ViewOptions> options = schema ? ParseViewOptions(schema->options) : std::nullopt;
  if (!options || !latest) return;
  const Publisher publisher(store, *schema, *std::move(options), *latest, {.registers = false});
  publisher.Rebuild();
  publisher.Run();
}

}  // namespace lakepact::publish
