#include "lake/paimon/commit.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include <array>
#include "lake/paimon/buckets.h"
#include "lake/paimon/conflicts.h"
#include "lake/paimon/features.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/manifest_writer.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/receipts.h"
#include "lake/paimon/renames.h"
#include "lake/paimon/stats.h"
#include "support/base/back_off.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

int64_t NetRows(std::span<const ManifestEntry> entries) {
  int64_t rows = 0;
  for (const ManifestEntry& entry : entries) {
    rows += entry.kind == FileKind::kAdd ? entry.file.row_count : -entry.file.row_count;
  }
  return rows;
}

std::vector<ManifestEntry> AsKind(std::vector<ManifestEntry> entries, FileKind kind) {
  for (ManifestEntry& entry : entries) entry.kind = kind;
  return entries;
}

bool MayHold(const std::vector<ColumnStats>& bounds, const PartitionPattern& pattern) {
  for (size_t i = 0; i < pattern.size(); ++i) {
    const ColumnStats& column = bounds[i];
    if (!pattern[i] || IsNull(*pattern[i]) || IsNull(column.min) || IsNull(column.max)) continue;
    if (*pattern[i] < column.min || *pattern[i] > column.max) return false;
  }
  return true;
}

bool IsReplaced(const IndexEntry& entry, const CommitRequest& request,
                std::span<const DataType> types) {
  if (!request.replaced) return false;
  const std::vector<Datum> values = DeserializeRow(entry.partition, types);
  return std::ranges::any_of(*request.replaced,
                             [&](const auto& one) { return Matches(one, values); });
}

// Whether files written under one schema are valid under the other.
bool SameLayout(TableSchema a, TableSchema b) {
  a.time_millis = b.time_millis = std::nullopt;
  a.comment = b.comment = "";
  return SerializeSchema(a) == SerializeSchema(b);
}

// These differ between the schemas of a table only if a copy has taken the name of its original.
bool SameBuckets(const TableSchema& a, const TableSchema& b) {
  const auto is_same = [&](const char* key) {
    return FindOption(a.options, key) == FindOption(b.options, key);
  };
  return a.primary_keys == b.primary_keys && a.partition_keys == b.partition_keys &&
         std::ranges::all_of(std::array{"bucket", "bucket-key", "data-file.path-directory",
                                        "partition.default-name", "partition.legacy-name"},
                             is_same);
}

constexpr BackOff kCommitBackOff = {std::chrono::milliseconds(3), std::chrono::milliseconds(384)};

class Committer {
 public:
  Committer(const Store& store, const TableSchema& schema, const CommitRequest& request)
      : store_(store),
        schema_(schema),
        request_(request),
        user_(request.user.empty() ? "lakepact-" + NewUuid() : request.user),
        shared_files_(store, schema) {}

  std::optional<Snapshot> Run() {
    const int64_t timeout = request_.timeout_millis.value_or(TimeoutMillis(schema_.options));
    const int64_t start = NowMillis();
    for (int attempt = 0;; ++attempt) {
      const std::optional<Snapshot> parent = store_.LatestSnapshot();
      const int64_t id = parent ? parent->id + 1 : 1;
      if (request_.before_attempt && !request_.before_attempt(id)) return std::nullopt;
      if (auto snapshot = Attempt(parent, id)) return snapshot;
      if (NowMillis() - start >= timeout) {
        throw Error(codes::kConflict,
                    fmt::format("other writers kept committing to {} first, for {} attempts",
                                store_.root(), attempt + 1),
                    "run again, or raise the table option commit.timeout");
      }
      kCommitBackOff.Pause(attempt);
    }
  }

 private:
  // Nullopt if another writer came first.
  std::optional<Snapshot> Attempt(const std::optional<Snapshot>& parent, int64_t id) {
    if (parent && IsOverwritten(store_, *parent)) return std::nullopt;
    if (parent && overwritten_id_) RequireNotBuiltOn(*parent);
    ManifestWriter files(store_, schema_);
    Snapshot snapshot = NewSnapshot(parent, id);
    try {
      WriteManifests(parent, files, snapshot);
      WriteIndex(parent, files, snapshot);
    } catch (const Error& error) {
      // The parent may have been superseded and expired while it was being read.
      if (error.code() == codes::kNotFound && store_.LatestSnapshotId() >= id) return std::nullopt;
      throw;
    }
    snapshot.schema_id = CurrentSchemaId();
    if (!parent || parent->schema_id != snapshot.schema_id) {
      MakeSchemaDurable(snapshot.schema_id);
    } else if (!request_.forgets_deleted) {
      snapshot.statistics = parent->statistics;
    }
    snapshot.time_millis = std::max(NowMillis(), parent ? parent->time_millis : 0);
    const auto keep = [&] {
      files.Keep();
      shared_files_.Keep();
    };
    try {
      if (!CreateSnapshot(snapshot) || WithdrawIfReused(snapshot)) return std::nullopt;
    } catch (const Error& error) {
      if (error.code() == codes::kCommitUnknown) keep();
      throw;
    }
    keep();
    if (LostToRename(snapshot)) return std::nullopt;
    io::BestEffort([&] {
      store_.WriteLatestHint(id);
      if (id == 1) store_.WriteEarliestHint(id);
    });
    return snapshot;
  }

  Snapshot NewSnapshot(const std::optional<Snapshot>& parent, int64_t id) const {
    const bool removes = request_.replaced || !request_.deleted.empty();
    Snapshot snapshot{.id = id,
                      .commit_user = user_,
                      .commit_identifier = std::numeric_limits<int64_t>::max(),
                      .commit_kind = request_.kind.value_or(removes ? CommitKind::kOverwrite
                                                                    : CommitKind::kAppend),
                      .properties = request_.properties,
                      .uuid = NewUuid()};
    if (!parent) return snapshot;
    snapshot.properties[kParentProperty] = CommitIdentity(*parent);
    snapshot.index_manifest = parent->index_manifest;
    snapshot.log_offsets = parent->log_offsets;
    snapshot.watermark = parent->watermark;
    snapshot.next_row_id = parent->next_row_id;
    return snapshot;
  }

  void WriteManifests(const std::optional<Snapshot>& parent, ManifestWriter& files,
                      Snapshot& snapshot) {
    std::vector<ManifestFileMeta> base;
    int64_t old_rows = 0;
    if (parent) {
      base = store_.ReadAllManifests(*parent);
      old_rows = parent->total_record_count ? *parent->total_record_count
                                            : NetRows(store_.LiveEntries(base));
    }
    if (const auto conflict = FindConflict(store_, request_, parent, base)) {
      throw Error(codes::kStaleCommit, fmt::format("{} changed: {}", store_.root(), *conflict),
                  "run again");
    }
    std::vector<ManifestEntry> deletions = AsKind(request_.deleted, FileKind::kDelete);
    if (request_.replaced) {
      deletions.append_range(
          AsKind(LiveEntriesIn(store_, base, *request_.replaced, TypesOf(PartitionFields(schema_))),
                 FileKind::kDelete));
    }
    snapshot.delta_record_count =
        NetRows(AsKind(request_.added, FileKind::kAdd)) + NetRows(deletions);
    snapshot.total_record_count = old_rows + *snapshot.delta_record_count;
    const std::vector<ManifestFileMeta> delta = WriteDelta(std::move(deletions), files);

    if (request_.forgets_deleted) base = files.Write(store_.LiveEntries(base));
    const ManifestList base_list = files.WriteList(files.Merge(std::move(base)));
    const ManifestList delta_list = files.WriteList(delta);
    snapshot.base_manifest_list = base_list.name;
    snapshot.base_manifest_list_size = base_list.size;
    snapshot.delta_manifest_list = delta_list.name;
    snapshot.delta_manifest_list_size = delta_list.size;
  }

  // Compactions are frequent and name few files, so each takes one manifest and not two.
  std::vector<ManifestFileMeta> WriteDelta(std::vector<ManifestEntry> entries,
                                           ManifestWriter& files) {
    if (request_.kind == CommitKind::kCompact) {
      entries.append_range(AsKind(request_.added, FileKind::kAdd));
      return files.Write(entries);
    }
    if (!additions_) additions_ = shared_files_.Write(AsKind(request_.added, FileKind::kAdd));
    std::vector<ManifestFileMeta> delta = files.Write(entries);
    delta.append_range(*additions_);
    return delta;
  }

  void WriteIndex(const std::optional<Snapshot>& parent, ManifestWriter& files,
                  Snapshot& snapshot) const {
    if (request_.index_added.empty() && !request_.replaced && !request_.replaces_index) return;
    const std::vector<IndexEntry> before =
        parent ? ReadIndex(store_, *parent) : std::vector<IndexEntry>();
    std::set<std::tuple<std::string_view, int, std::string_view>> renewed;
    for (const IndexEntry& entry : request_.index_added) {
      renewed.emplace(entry.partition, entry.bucket, entry.type);
    }
    const std::vector<DataType> types = TypesOf(PartitionFields(schema_));
    std::vector<IndexEntry> index = before;
    std::erase_if(index, [&](const IndexEntry& entry) {
      return request_.replaces_index || IsReplaced(entry, request_, types) ||
             renewed.contains({entry.partition, entry.bucket, entry.type});
    });
    index.append_range(request_.index_added);
    if (index == before) return;
    const auto unknown = std::ranges::find_if(index, &IndexEntry::has_unknown_fields);
    if (unknown != index.end()) RefuseFeature(fmt::format("an index of type {}", unknown->type));
    snapshot.index_manifest.reset();
    if (!index.empty()) snapshot.index_manifest = files.WriteIndex(index);
  }

  // Creates the table if that was asked for, and checks that the new files still belong in it.
  int64_t CurrentSchemaId() const {
    std::optional<TableSchema> latest = StoreIfNext(store_, schema_);
    if (!latest && request_.creates_table) {
      if (CreateTable(store_, schema_)) return schema_.id;
      latest = store_.LatestSchema();
    }
    if (latest) RefuseIfHeld(*latest);
    const bool evolved = latest && latest->id > schema_.id;
    if (!latest || !SameLayout(schema_, evolved ? store_.ReadSchema(schema_.id) : *latest) ||
        !SameBuckets(schema_, *latest)) {
      ThrowReplaced();
    }
    CheckFeatures(*latest);
    for (int64_t id = schema_.id + 1; id <= latest->id; ++id) {
      RefuseIfOvertaken(store_.ReadSchema(id), store_.root());
    }
    return latest->id;
  }

  [[noreturn]] void ThrowReplaced() const {
    throw Error(codes::kConflict,
                fmt::format("another writer created, altered or dropped the table {} meanwhile",
                            store_.root()),
                "run again");
  }

  // The schema's writer may have died before it synced the folder. `PutIfAbsent` syncs it even when
  // the file exists, so a failed attempt to create the file again makes it durable.
  void MakeSchemaDurable(int64_t id) const {
    if (IsRemote()) return;
    const std::string path = store_.SchemaPath(id);
    std::ignore = store_.fs().PutIfAbsent(path, store_.fs().Read(path));
  }

  // The commit point. False if the id went to another writer.
  bool CreateSnapshot(const Snapshot& snapshot) const {
    try {
      if (store_.fs().PutIfAbsent(store_.SnapshotPath(snapshot.id), SerializeSnapshot(snapshot))) {
        return true;
      }
    } catch (const Error& failure) {
      if (const std::optional<bool> ours = Resolve(snapshot.id, failure.what())) return *ours;
      // A request to an object store can still land after it has failed.
      if (IsRemote()) {
        ThrowUnknown(snapshot.id, failure.what(),
                     failure.code() == codes::kDenied || failure.diagnostic().is_lasting);
      }
      throw;
    }
    // A store's client that repeats a request finds its own first copy in the way.
    return IsRemote() && Resolve(snapshot.id, "the store refused it").value_or(false);
  }

  // Java Paimon's commit can land on top of this one. That is a lost race like any other.
  bool LostToRename(const Snapshot& snapshot) {
    try {
      if (!IsOverwritten(store_, snapshot)) return false;
    } catch (const Error& failure) {
      ThrowUnknown(snapshot.id, failure.what());
    }
    overwritten_id_ = snapshot.id;
    return true;
  }

  // lakepact builds on a snapshot only once it cannot be overwritten, but a second Java writer does
  // not wait for that. Another attempt would then add the files twice.
  void RequireNotBuiltOn(const Snapshot& parent) const {
    if (request_.added.empty() || parent.id == *overwritten_id_) return;
    const ManifestEntry& first = request_.added.front();
    const auto is_first = [&](const auto& entry) {
      return entry.file.file_name == first.file.file_name;
    };
    // A file that only changes its level was there before.
    if (std::ranges::any_of(request_.deleted, is_first)) return;
    if (!NamesFile(store_, parent, FirstName(first.file.file_name))) return;
    throw Error(Diagnostic{
        .code = codes::kCommitUnknown,
        .message =
            fmt::format("one writer has overwritten snapshot {} of {}, and another has built on "
                        "it before that",
                        *overwritten_id_, store_.root()),
        .hint = "do not repeat this command, whose rows are in the table; those of the writer that "
                "overwrote it are not",
        .is_lasting = true});
  }

  // A purge does not wait for slow writers, and an expiry waits only until their deadline. A slow
  // writer may then create a snapshot under an id that has been freed, outside the table's history.
  // This removes such a snapshot, and says whether it did. If a drop or a rename has freed the id,
  // it throws too.
  bool WithdrawIfReused(const Snapshot& snapshot) const {
    bool reused = false;
    bool is_gone = false;
    io::BestEffort([&] {
      FileSystem& fs = store_.fs();
      if (fs.Stat(store_.SnapshotPath(snapshot.id - 1))) return;
      if (store_.LatestSnapshotId() <= snapshot.id) {
        // A snapshot that came in time has left together with its table.
        is_gone = HasTableLeft(snapshot) && fs.Stat(store_.SnapshotPath(snapshot.id));
        if (is_gone) fs.Delete(store_.SnapshotPath(snapshot.id));
        return;
      }
      if (const std::optional<Snapshot> next = store_.FindSnapshot(snapshot.id + 1)) {
        const auto parent = FindOption(next->properties, kParentProperty);
        reused = parent && *parent != CommitIdentity(snapshot);
      } else {
        // The successor has expired. Snapshots expire oldest first, so if ours is still there, it
        // is not part of the history.
        reused = fs.Stat(store_.SnapshotPath(snapshot.id)).has_value();
      }
      if (reused) fs.Delete(store_.SnapshotPath(snapshot.id));
    });
    if (is_gone) ThrowReplaced();
    return reused;
  }

  // For a snapshot that has no parent beside it, and no successor.
  bool HasTableLeft(const Snapshot& snapshot) const {
    const std::optional<TableSchema> schema = store_.LatestSchema();
    if (!schema) return true;
    return snapshot.id > 1 &&
           (!HolderOf(*schema).empty() || store_.ReadSchema(0).time_millis > snapshot.time_millis);
  }

  // Whether snapshot `id` is this commit's, and then durable; nullopt if there is none.
  std::optional<bool> Resolve(int64_t id, std::string_view cause) const {
    try {
      const std::optional<Snapshot> stored = store_.FindSnapshot(id);
      if (!stored) return std::nullopt;
      if (stored->commit_user != user_) return false;
      store_.WriteLatestHint(id);
      return true;
    } catch (const Error&) {
      ThrowUnknown(id, cause);
    }
  }

  [[noreturn]] void ThrowUnknown(int64_t id, std::string_view cause,
                                 bool is_lasting = false) const {
    throw Error(Diagnostic{
        .code = codes::kCommitUnknown,
        .message = fmt::format("snapshot {} of {} may or may not have been committed: {}", id,
                               store_.root(), cause),
        .hint = "run again with the same run id, which commits the rows only if they are missing",
        .is_lasting = is_lasting});
  }

  bool IsRemote() const { return !io::RemoteScheme(store_.root()).empty(); }

  const Store& store_;
  const TableSchema& schema_;
  const CommitRequest& request_;
  std::string user_;
  // The manifests of the added files, which serve every attempt.
  ManifestWriter shared_files_;
  std::optional<std::vector<ManifestFileMeta>> additions_;
  // Of a snapshot that this commit created, and that another writer then overwrote.
  std::optional<int64_t> overwritten_id_;
};

}  // namespace

std::vector<ManifestEntry> LiveEntriesIn(const Store& store,
                                         std::vector<ManifestFileMeta> manifests,
                                         const std::vector<PartitionPattern>& patterns,
                                         std::span<const DataType> types) {
  std::erase_if(manifests, [&](const ManifestFileMeta& manifest) {
    const std::vector<ColumnStats> bounds = DecodeStats(manifest.partition_stats, types);
    return std::ranges::none_of(patterns, [&](const auto& one) { return MayHold(bounds, one); });
  });
  std::map<std::string, bool> verdicts;
  std::vector<ManifestEntry> matching;
  for (ManifestEntry& entry : store.LiveEntries(manifests)) {
    const auto [verdict, fresh] = verdicts.try_emplace(entry.partition);
    if (fresh) {
      const std::vector<Datum> values = DeserializeRow(entry.partition, types);
      verdict->second =
          std::ranges::any_of(patterns, [&](const auto& one) { return Matches(one, values); });
    }
    if (verdict->second) matching.push_back(std::move(entry));
  }
  return matching;
}

int64_t TimeoutMillis(const Options& options) {
  return DurationOption(options, "commit.timeout", 300'000);
}

void CheckWritable(const TableSchema& schema) {
  CheckFeatures(schema);
  RefuseIfMasking(schema);
  if (!schema.primary_keys.empty()) {
    const Bucketing bucketing(schema);
    IgnoresDeletes(schema.options);
  }
  TimeoutMillis(schema.options);
  const ManifestOptions checked(schema.options);
}

bool CreateTable(const Store& store, const TableSchema& schema) {
  const std::string path = store.SchemaPath(schema.id);
  const std::string text = SerializeSchema(schema);
  if (!store.fs().PutIfAbsent(path, text)) return false;
  if (!RenamesOverwrite(store)) return true;
  AwaitRenames(store, path);
  return store.fs().Read(path) == text;
}

std::optional<TableSchema> StoreIfNext(const Store& store, const TableSchema& schema) {
  std::optional<TableSchema> latest = store.LatestSchema();
  // If the stored schema is newer than `schema`, the table has been dropped and created again.
  if (!latest || latest->id + 1 != schema.id || latest->time_millis > schema.time_millis) {
    return latest;
  }
  return CreateTable(store, schema) ? schema : store.LatestSchema();
}

std::optional<Snapshot> Commit(const Store& store, const TableSchema& schema,
                               const CommitRequest& request) {
  const Receipts earlier = ReadReceipts(store);
  earlier.RequireNoLoss();
  std::optional<Snapshot> snapshot = Committer(store, schema, request).Run();
  if (!snapshot) return std::nullopt;
  for (const std::string& receipt : earlier.honoured) io::TryDelete(store.fs(), receipt);
  if (!request.is_recorded && snapshot->commit_kind != CommitKind::kCompact) {
    io::BestEffort([&] { LeaveReceipt(store, *snapshot); });
  }
  return snapshot;
}

void RedoIfStale(const TableSchema& schema, const std::function<void()>& attempt,
                 std::optional<int64_t> timeout_millis) {
  const int64_t timeout = timeout_millis.value_or(TimeoutMillis(schema.options));
  const int64_t start = NowMillis();
  for (int count = 1;; ++count) {
    try {
      attempt();
      return;
    } catch (const Error& error) {
      if (error.code() != codes::kStaleCommit) throw;
      if (NowMillis() - start >= timeout) {
        throw Error(codes::kConflict, fmt::format("after {} attempts, {}", count, error.what()),
                    "run again, or raise the table option commit.timeout");
      }
    }
    kCommitBackOff.Pause(count);
  }
}

}  // namespace lakepact::paimon
