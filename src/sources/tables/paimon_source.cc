// A Paimon table as a source.

#include <algorithm>
#include <ranges>
#include <roaring/roaring64map.hh>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/key_changes.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/wired_files.h"
#include "lake/scan/plan.h"
#include "lake/scan/table_scan.h"
#include "sources/tables/relocated_rows.h"
#include "sources/tables/table_formats.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

using paimon::ManifestEntry;
using PlannedFiles = std::vector<scan::PlannedFile>;

struct PaimonHandle {
  std::string root;
  std::string schema;
  // 0 if there is none.
  int64_t snapshot_id = 0;
  // By the path that a `TableFile` has for it.
  std::map<std::string, ManifestEntry> entries;
};
LAKEPACT_WIRE(PaimonHandle, root, schema, snapshot_id, entries);

const std::string& PathToRead(const TableFile& file) {
  return file.read_from.empty() ? file.path : file.read_from;
}

class PaimonSource final : public TableSource {
 public:
  PaimonSource(const paimon::Store& store, const paimon::TableSchema& schema,
               std::optional<paimon::Snapshot> snapshot)
      : TableSource(store.fs()), data_(store, schema), snapshot_(std::move(snapshot)) {
    paimon::RefuseIfMasking(schema);
    std::vector<std::string> derived;
    for (const table::PartitionColumn& column : paimon::PartitionColumnsOf(schema)) {
      if (column.is_derived()) derived.push_back(column.name);
    }
    Describe({store.root(), snapshot_ ? snapshot_->id : 0,
              snapshot_ ? paimon::CommitIdentity(*snapshot_) : ""},
             {std::from_range, std::views::transform(schema.fields, &DataField::name)},
             schema.primary_keys, std::move(derived));
  }

  void TakeLiveFiles() {
    TableFiles files;
    for (const scan::PlannedFile& file : PlanAt(snapshot_)) {
      live_.push_back(file.entry);
      files.push_back(Remember(file.entry));
      if (file.vector && snapshot_) files.back().deletes = snapshot_->index_manifest.value_or("");
    }
    SetFiles(std::move(files));
  }

  void TakeEntries(std::map<std::string, ManifestEntry> entries) { entries_ = std::move(entries); }

  std::unique_ptr<TableSource> AsOf(int64_t snapshot_id) const override {
    std::optional<paimon::Snapshot> then = data_.store().FindSnapshot(snapshot_id);
    if (!then) return nullptr;
    auto source = std::make_unique<PaimonSource>(data_.store(), data_.schema(), std::move(then));
    source->TakeLiveFiles();
    return source;
  }

  int64_t TimeOfCommitAfter(int64_t snapshot_id) const override {
    if (const auto next = data_.store().FindSnapshot(snapshot_id + 1)) return next->time_millis;
    return snapshot_ ? snapshot_->time_millis : 0;
  }

  void SortByArrival() override {
    // Each file that has ever held a row has its own deletion vector.
    if (key().empty() && !has_index()) SetOrigins(table::FindAllOrigins(Live()), false);
  }

  Increment KeepAppendedSince(const TableVersion& earlier,
                              const std::function<std::set<std::string>()>& taken) override {
    if (!Precedes(earlier)) return {table::Continuity::kUnknown};
    table::Origins origins = table::FindNewOrigins(Live(), earlier.snapshot_id, taken);
    const Increment increment{origins.continuity, origins.restored};
    SetOrigins(std::move(origins), /*prefers_originals=*/!has_index());
    return increment;
  }

  std::set<std::string> KeepNamed(const SoughtFiles& paths) override {
    const table::Relocations relocations = table::ReadRelocations(data_.store());
    SoughtFiles own = paths;
    SoughtFiles relocated;
    for (const auto& [path, sought] : paths) {
      const auto found = relocations.find(NameOfFile(path));
      if (found != relocations.end() && Covers(found->second, sought)) {
        relocated.insert(own.extract(path));
      }
    }
    std::set<std::string> lost = key().empty() ? KeepOrigins(own) : KeepSurvivors(own);
    if (!relocated.empty()) AddRelocated(relocated, relocations, lost);
    return lost;
  }

  RecordedChanges FindChangesSince(const TableVersion& earlier) override {
    if (!snapshot_ || !Precedes(earlier)) return {};
    const table::KeyChanges changes = table::FindKeyChanges(data_, *snapshot_, earlier.snapshot_id);
    return {.known = changes.known,
            .rolled_back_to = changes.rolled_back_to,
            .upserts = RememberAll(changes.upserts),
            .deletes = RememberAll(changes.deletes),
            .rivals = RememberAll(changes.rivals),
            .dropped_deletes = changes.dropped_deletes,
            .purged_deletes = changes.purged_deletes};
  }

  std::optional<std::pair<TableFiles, TableFiles>> FindDiffering(
      const TableVersion& earlier) override {
    const std::optional<paimon::Snapshot> then =
        table::FindKeptSnapshot(data_.store(), earlier.snapshot_id);
    if (!then || !Precedes(earlier)) return std::nullopt;
    PlannedFiles before = PlanAt(then);
    PlannedFiles now = PlanAt(snapshot_);
    const Buckets old_buckets = NameFilesByBucket(before);
    const Buckets new_buckets = NameFilesByBucket(now);
    const auto is_same = [&](const scan::PlannedFile& file) {
      const auto old_files = old_buckets.find({file.entry.partition, file.entry.bucket});
      const auto new_files = new_buckets.find({file.entry.partition, file.entry.bucket});
      return old_files != old_buckets.end() && new_files != new_buckets.end() &&
             old_files->second == new_files->second;
    };
    // A deletion vector can change while the files stay.
    if (!std::ranges::any_of(now, [](const auto& file) { return file.vector.has_value(); })) {
      std::erase_if(before, is_same);
      std::erase_if(now, is_same);
    }
    return std::pair(WithLiveRows(before), WithLiveRows(now));
  }

  Opener NewOpener(const std::vector<size_t>& columns) const override {
    paimon::FileReadOptions common{.keep_dictionaries = true};
    for (const size_t column : columns) common.fields.push_back(data_.schema().fields[column]);
    // A plan gives each delete vector once, so each pass has its own.
    std::map<std::string, scan::PlannedFile> live;
    if (!key().empty() || has_index()) {
      for (const scan::PlannedFile& file : PlanAt(snapshot_)) {
        live.emplace(PathOf(file.entry), file);
      }
    }
    return [this, common, live = std::move(live)](const TableFile& file) {
      const std::string& path = PathToRead(file);
      paimon::FileReadOptions options = common;
      if (const auto planned = live.find(path); !file.only && planned != live.end()) {
        options.deleted = scan::TakeDeleteVector(data_, planned->second);
      }
      return scan::FileGroups::Of(data_.Open(entries_.at(path), std::move(options)));
    };
  }

 private:
  using Buckets = std::map<std::pair<std::string, int>, std::set<std::string>>;

  TableHandle HandleFor(const TableFiles& files) const override {
    PaimonHandle handle{.root = data_.store().root(),
                        .schema = paimon::SerializeSchema(data_.schema()),
                        .snapshot_id = version().snapshot_id};
    for (const TableFile& file : files) {
      handle.entries.emplace(PathToRead(file), entries_.at(PathToRead(file)));
    }
    return {TableFormat::kPaimon, Encode(handle)};
  }

  static Buckets NameFilesByBucket(const PlannedFiles& plan) {
    Buckets buckets;
    for (const scan::PlannedFile& file : plan) {
      buckets[{file.entry.partition, file.entry.bucket}].insert(file.entry.file.file_name);
    }
    return buckets;
  }

  bool has_index() const { return snapshot_ && snapshot_->index_manifest; }

  table::LiveFiles Live() const {
    return {data_.store(), data_.schema(), version().snapshot_id, live_};
  }

  PlannedFiles PlanAt(const std::optional<paimon::Snapshot>& snapshot) const {
    return snapshot ? scan::PlanFiles(data_, *snapshot, {}) : PlannedFiles();
  }

  // Java rolls back by deleting snapshots, and a table can be dropped and made again. A run that
  // read the table's view knows only the snapshot's id.
  bool Precedes(const TableVersion& earlier) const {
    if (earlier.snapshot_id > version().snapshot_id) return false;
    const auto then = table::CommitLog(data_.store()).Find(earlier.snapshot_id);
    return !then || earlier.commit.empty() || then->identity == earlier.commit;
  }

  // Runs and quarantines know a file by the same path before and after `table mask`.
  std::string PathOf(const ManifestEntry& entry) const {
    return paimon::FirstName(data_.paths().FilePath(entry));
  }

  TableFile Remember(const ManifestEntry& entry) {
    const std::string path = PathOf(entry);
    entries_.emplace(path, entry);
    return {.path = path, .size = entry.file.file_size, .rows = entry.file.row_count};
  }

  TableFile Remember(const table::RowsOfFile& rows) {
    TableFile file = Remember(rows.entry);
    file.only = rows.only;
    return file;
  }

  template <typename File>
  TableFiles RememberAll(const std::vector<File>& given) {
    TableFiles files;
    files.reserve(given.size());
    for (const File& file : given) files.push_back(Remember(file));
    return files;
  }

  TableFiles WithLiveRows(const PlannedFiles& plan) {
    std::vector<table::RowsOfFile> files(plan.size());
    ParallelFor(plan.size(), [&](size_t i) {
      auto live = std::make_shared<datafile::RowPositions>();
      live->addRange(0, static_cast<uint64_t>(plan[i].entry.file.row_count));
      if (const auto deleted = scan::TakeDeleteVector(data_, plan[i])) *live -= *deleted;
      files[i] = {plan[i].entry, std::move(live)};
    });
    return RememberAll(files);
  }

  // A few new rows are read faster from their own files, and all rows from the compacted ones.
  void SetOrigins(table::Origins origins, bool prefers_originals) {
    SetHolders(RememberAll(origins.holders));
    TableFiles files;
    files.reserve(origins.files.size());
    for (table::Origin& origin : origins.files) {
      const TableFile& holder = holders()[origin.pieces.front().holder];
      TableFile file{.path = io::Join(io::Parent(holder.path), origin.name)};
      for (const table::Piece& piece : origin.pieces) file.rows += piece.rows;
      if (file.path == holder.path && file.rows == holder.rows) {
        file = holder;
      } else if (origin.whole && prefers_originals) {
        file = Remember(*origin.whole);
      } else {
        file.size = holder.size / std::max<int64_t>(holder.rows / file.rows, 1);
        file.pieces = std::move(origin.pieces);
      }
      const std::vector<DataField>& fields = data_.schema().fields;
      for (size_t column = 0; column < fields.size(); ++column) {
        if (auto gap = origin.gaps.extract(fields[column].id))
          file.gaps[column] = std::move(gap.mapped());
      }
      if (origin.delivery > 0) file.suffix = "#" + std::to_string(origin.delivery);
      files.push_back(std::move(file));
    }
    SetFiles(std::move(files));
  }

  std::set<std::string> KeepOrigins(const SoughtFiles& paths) {
    std::set<std::string> names;
    for (const std::string& path : std::views::keys(paths)) {
      names.insert(NameOfFile(path));
    }
    table::Origins origins = table::FindNamedOrigins(Live(), names);
    std::set<std::string> lost;
    for (const std::string& path : std::views::keys(paths)) {
      if (origins.lost.contains(NameOfFile(path))) lost.insert(path);
    }
    SetOrigins(std::move(origins), /*prefers_originals=*/!has_index());
    TableFiles named;
    for (const TableFile& file : files()) {
      // The history that divides a file into its deliveries may be missing now, or was not read.
      for (auto path = paths.lower_bound(file.path);
           path != paths.end() && WithoutSuffix(path->first) == file.path; ++path) {
        const std::string suffix = path->first.substr(file.path.size());
        if (!suffix.empty() && !file.suffix.empty() && suffix != file.suffix) continue;
        named.emplace_back(file).suffix = suffix;
        lost.erase(path->first);
      }
    }
    SetFiles(std::move(named));
    return lost;
  }

  // The newest commit after `since` with which a copy wrote the rows anew, or 0.
  int64_t FindCopyAfter(int64_t since) const {
    table::CommitLog log(data_.store());
    for (int64_t id = version().snapshot_id; id > since; --id) {
      const std::optional<table::LoggedCommit> commit = log.Find(id);
      if (commit && commit->is_copy) return id;
    }
    return 0;
  }

  std::set<std::string> KeepSurvivors(const SoughtFiles& paths) {
    TableFiles kept;
    std::set<std::string> lost;
    // Survivors are sought in their old folder, which a copy may have taken them out of.
    int64_t oldest = version().snapshot_id;
    for (const auto& [path, sought] : paths) oldest = std::min(oldest, sought.seen_at);
    const int64_t copied_at = FindCopyAfter(oldest);
    for (const auto& [path, sought] : paths) {
      const int64_t seen_at = sought.seen_at;
      if (const auto live = std::ranges::find(files(), path, &TableFile::path);
          live != files().end()) {
        kept.push_back(*live);
        continue;
      }
      const auto survivors = snapshot_ && seen_at >= copied_at
                                 ? table::FindSurvivors(data_, *snapshot_, path, seen_at)
                                 : std::nullopt;
      if (!survivors) {
        lost.insert(path);
        continue;
      }
      for (TableFile& file : RememberAll(*survivors)) {
        if (file.path != path) file.read_from = std::exchange(file.path, path);
        kept.push_back(std::move(file));
      }
    }
    SetFiles(std::move(kept));
    return lost;
  }

  // Of an append table.
  void FindWhereabouts(const std::set<std::string>& names, TableFiles& holders,
                       std::map<std::string, Whereabouts>& found) {
    table::Origins origins = table::FindNamedOrigins(Live(), names);
    for (const std::string& name : names) found[name].is_lost = origins.lost.contains(name);
    for (table::Origin& origin : origins.files) {
      for (table::Piece& piece : origin.pieces) piece.holder += holders.size();
      std::vector<table::Piece>& pieces = found[origin.name].pieces;
      pieces.append_range(origin.pieces);
      std::ranges::sort(pieces, {}, &table::Piece::first);
    }
    holders.append_range(RememberAll(origins.holders));
  }

  // Of a key table, whose files are `plan`.
  Whereabouts FindWhereabouts(const std::string& name, int64_t seen_at, const PlannedFiles& plan,
                              TableFiles& holders) {
    const auto is_named = [&](const auto& file) {
      return paimon::FirstName(file.entry.file.file_name) == name;
    };
    if (const auto live = std::ranges::find_if(plan, is_named); live != plan.end()) {
      holders.append_range(WithLiveRows({*live}));
    } else if (const auto survivors = snapshot_
                                          ? table::FindSurvivors(data_, *snapshot_, name, seen_at)
                                          : std::nullopt;
               survivors && survivors->size() == 1 && is_named(survivors->front())) {
      holders.push_back(Remember(survivors->front()));
    } else {
      return {.is_lost = true};
    }
    return {.pieces = {{.rows = holders.back().rows, .holder = holders.size() - 1}}};
  }

  // The rows of a key table, with any others that the same commit gave the same numbers.
  TableFiles FindByNumbers(const std::string& location, const table::Relocation& relocation,
                           const paimon::Snapshot& snapshot) {
    std::vector<int64_t> numbers;
    for (const table::Relocation::Row& row : std::views::values(relocation.rows)) {
      if (row.file >= 0) numbers.push_back(row.sequence);
    }
    TableFiles found = RememberAll(table::FindRowsNumbered(data_, snapshot, numbers));
    for (TableFile& file : found) {
      file.read_from = std::exchange(file.path, std::string(WithoutSuffix(location)));
      file.suffix = location.substr(file.path.size());
    }
    return found;
  }

  // Adds the rows that a copy has taken out of these files.
  void AddRelocated(const SoughtFiles& paths, const table::Relocations& relocations,
                    std::set<std::string>& lost) {
    std::map<std::string, int64_t> needed;
    for (const std::string& path : std::views::keys(paths)) {
      const table::Relocation& relocation = relocations.at(NameOfFile(path));
      for (const std::string& name : relocation.files) needed[name] = relocation.snapshot_id;
    }
    TableFiles all_holders = holders();
    std::map<std::string, Whereabouts> found;
    if (key().empty()) {
      FindWhereabouts({std::from_range, std::views::keys(needed)}, all_holders, found);
    } else {
      const PlannedFiles plan = PlanAt(snapshot_);
      for (const auto& [name, id] : needed)
        found[name] = FindWhereabouts(name, id, plan, all_holders);
    }
    TableFiles kept = files();
    for (const auto& [path, sought] : paths) {
      const table::Relocation& relocation = relocations.at(NameOfFile(path));
      if (auto file = FollowRelocation(path, sought, relocation, found, data_.schema().fields)) {
        if (!file->pieces.empty()) kept.push_back(*std::move(file));
      } else if (key().empty() || !snapshot_) {
        lost.insert(path);
      } else {
        kept.append_range(FindByNumbers(path, relocation, *snapshot_));
      }
    }
    SetHolders(std::move(all_holders));
    SetFiles(std::move(kept));
  }

  paimon::DataFiles data_;
  std::optional<paimon::Snapshot> snapshot_;
  std::vector<ManifestEntry> live_;
  // Of every file that may be read, by its path.
  std::map<std::string, ManifestEntry> entries_;
};

}  // namespace

std::unique_ptr<TableSource> OpenPaimonSource(FileSystem& fs, const std::string& root) {
  const paimon::Store store(fs, io::Absolute(root));
  const scan::TableScan table = scan::TableScan::Open(store);
  auto source = std::make_unique<PaimonSource>(store, table.schema(), table.snapshot());
  source->TakeLiveFiles();
  return source;
}

std::string MarkOfPaimonTable(FileSystem& fs, const std::string& root) {
  const std::optional<paimon::Snapshot> newest = paimon::Store(fs, root).LatestSnapshot();
  return newest ? std::to_string(newest->id) + " " + paimon::CommitIdentity(*newest) : "0";
}

std::unique_ptr<TableSource> PreferViewedTable(FileSystem& fs,
                                               std::unique_ptr<TableSource> source) {
  const TableVersion& version = source->version();
  if (!version.commit.empty() || version.snapshot_id <= 0) return source;
  const paimon::Store store(fs, version.location);
  const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(version.snapshot_id);
  // Java's view of a key table lags behind the table.
  if (!snapshot || !snapshot->commit_user.starts_with("lakepact-")) return source;
  const scan::TableScan table = scan::TableScan::Open(store);
  auto viewed = std::make_unique<PaimonSource>(store, table.schema(), snapshot);
  if (viewed->columns() != source->columns()) return source;
  viewed->TakeLiveFiles();
  return viewed;
}

std::unique_ptr<TableSource> ReopenPaimonSource(FileSystem& fs, std::string_view state) {
  auto handle = Decode<PaimonHandle>(state);
  const paimon::Store store(fs, handle.root);
  auto source = std::make_unique<PaimonSource>(
      store, paimon::ParseSchema(handle.schema, handle.root),
      handle.snapshot_id == 0 ? std::nullopt
                              : paimon::FindVersion(store, {.snapshot_id = handle.snapshot_id}));
  source->TakeEntries(std::move(handle.entries));
  return source;
}

}  // namespace lakepact::source
