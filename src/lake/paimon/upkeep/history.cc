#include "lake/paimon/upkeep/history.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "lake/paimon/hash_file.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/table/row_note.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/upkeep/new_files.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/views/retention.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

using paimon::ManifestEntry;

void CheckUserTag(std::string_view name) {
  // Iceberg's current branch has the second name.
  if (name != publish::kPinTag && name != "main") return;
  throw Error(codes::kInvalidArgument,
              fmt::format("the tag name \"{}\" is reserved for the Iceberg view", name),
              "choose another name");
}

paimon::Snapshot RequireSnapshot(const paimon::Store& store, const paimon::Version& version) {
  if (auto snapshot = paimon::FindVersion(store, version)) return *std::move(snapshot);
  throw Error(codes::kNotFound, "the table has no snapshot", "write to it first");
}

bool IsKeptWithout(const paimon::Store& store, const paimon::Snapshot& snapshot,
                   std::string_view tag) {
  return store.FindSnapshot(snapshot.id) ||
         std::ranges::any_of(paimon::ListTags(store), [&](const paimon::Tag& other) {
           return other.name != tag && CommitIdentity(other.snapshot) == CommitIdentity(snapshot);
         });
}

std::vector<ManifestEntry> Without(std::vector<ManifestEntry> entries,
                                   const std::vector<ManifestEntry>& others) {
  std::set<std::string> identities;
  for (const ManifestEntry& entry : others) identities.insert(paimon::FileIdentity(entry));
  std::erase_if(entries, [&](const auto& one) { return identities.contains(FileIdentity(one)); });
  return entries;
}

void CopyFile(FileSystem& fs, const std::string& from, const std::string& to, NewFiles& files) {
  const std::unique_ptr<InputFile> input = fs.Open(from);
  files.Add(to);
  const std::unique_ptr<OutputFile> output = fs.Create(to);
  std::string buffer(std::min(input->size(), int64_t{4} << 20), '\0');
  for (int64_t offset = 0; offset < input->size();) {
    const size_t count = input->ReadAt(offset, buffer);
    if (count == 0) throw Error(codes::kIo, from + " shrank while it was copied");
    output->Write({buffer.data(), count});
    offset += static_cast<int64_t>(count);
  }
  output->Close();
}

// Returns which file is the copy of which.
table::RowNote CopyDataFiles(const paimon::Store& store, const paimon::TableSchema& schema,
                             std::vector<ManifestEntry>& entries, NewFiles& files) {
  table::RowNote note;
  note.moves.resize(entries.size());
  const paimon::DataPaths paths(store.root(), schema);
  const std::string prefix =
      paimon::FindOption(schema.options, "data-file.prefix").value_or("data-") + NewUuid();
  ParallelFor(entries.size(), [&](size_t i) {
    const std::string from = paths.FilePath(entries[i]);
    paimon::DataFileMeta& file = entries[i].file;
    const size_t dot = std::min(file.file_name.rfind('.'), file.file_name.size());
    const std::string name = fmt::format("{}-{}{}", prefix, i, file.file_name.substr(dot));
    note.moves[i] = {.from = std::exchange(file.file_name, name), .to = {name}};
    file.external_path.reset();
    // These are file indexes, which readers can do without.
    file.extra_files.clear();
    CopyFile(store.fs(), from, paths.FilePath(entries[i]), files);
  });
  return note;
}

void CopyIndexFiles(const paimon::Store& store, const std::vector<paimon::IndexEntry>& current,
                    std::vector<paimon::IndexEntry>& entries, NewFiles& files) {
  for (paimon::IndexEntry& entry : entries) {
    if (entry.type != paimon::kHashIndex) {
      throw Error(codes::kUnsupported,
                  fmt::format("cannot restore a snapshot with an index of type {}", entry.type));
    }
    if (std::ranges::contains(current, entry)) continue;
    const std::string from = paimon::IndexFilePath(store, entry);
    entry.file_name = paimon::NameForCopy(entry);
    entry.external_path.reset();
    CopyFile(store.fs(), from, paimon::IndexFilePath(store, entry), files);
  }
}

RollbackResult Restore(const paimon::Store& store, const paimon::TableSchema& schema,
                       const paimon::Snapshot& target) {
  const paimon::Snapshot base = RequireSnapshot(store, {});
  const std::vector<ManifestEntry> wanted = store.LiveEntries(target);
  const std::vector<ManifestEntry> live = store.LiveEntries(base);
  paimon::CommitRequest request{
      .added = Without(wanted, live),
      .deleted = Without(live, wanted),
      .kind = paimon::CommitKind::kOverwrite,
      .index_added = paimon::ReadIndex(store, target),
      .replaces_index = true,
      .properties = {{table::kRollbackProperty, fmt::to_string(target.id)}}};
  RollbackResult result{.restored_snapshot_id = target.id,
                        .files_removed = std::ssize(request.deleted),
                        .files_restored = std::ssize(request.added)};
  if (request.added.empty() && request.deleted.empty()) return result;
  // Recorded as a run is, because it decides which runs' files count as loaded.
  request.user = "lakepact-" + NewUuid();
  const table::RunLog log(store);
  const table::RunRecord claim{
      .committed = {.snapshot_id = base.id + 1,
                    .run = {.id = "rollback-" + NewUuid(), .properties = request.properties}},
      .commit_user = request.user};
  // Even a compaction counts, since it may replace files that this commit means to keep.
  request.before_attempt = [&](int64_t id) {
    if (id == base.id + 1) {
      log.Claim(claim);
      return true;
    }
    log.Withdraw(claim);
    throw Error(codes::kStaleCommit, fmt::format("another writer committed snapshot {}", id - 1));
  };
  NewFiles files(store);
  CopyIndexFiles(store, paimon::ReadIndex(store, base), request.index_added, files);
  const table::RowNote note = CopyDataFiles(store, schema, request.added, files);
  if (schema.primary_keys.empty()) table::AttachNote(store, note, request);
  result.snapshot_id = files.Commit(schema, request);
  log.Settle();
  return result;
}

void RefuseIfHeld(const paimon::Store& store, const std::string& tag, int64_t snapshot_id) {
  for (const table::ReaderHold& hold : table::ListHolds(store)) {
    if (!hold.snapshots.contains(snapshot_id)) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("the next load of {} needs the tag \"{}\"", hold.reader, tag),
                "if that reader is gone for good, pass its name to: lakepact table maintain TABLE "
                "--release");
  }
}

}  // namespace

std::vector<paimon::Tag> ListUserTags(const paimon::Store& store) {
  std::vector<paimon::Tag> tags = paimon::ListTags(store);
  std::erase_if(tags, [](const paimon::Tag& tag) {
    return tag.name == publish::kPinTag || paimon::IsKeptSnapshot(tag.name);
  });
  return tags;
}

TagChange AddTag(const paimon::Store& store, const std::string& name,
                 const paimon::Version& version) {
  CheckUserTag(name);
  if (paimon::IsKeptSnapshot(name)) {
    throw Error(
        codes::kInvalidArgument,
        fmt::format("the tag name \"{}\" is reserved for the history that a purge keeps", name),
        "choose another name");
  }
  const paimon::Snapshot snapshot = RequireSnapshot(store, version);
  if (!paimon::CreateTag(store, name, snapshot)) {
    const paimon::Snapshot other = paimon::ReadTag(store, name);
    if (CommitIdentity(other) == CommitIdentity(snapshot)) return {snapshot.id, false};
    throw Error(codes::kAlreadyExists,
                fmt::format("the tag \"{}\" is on snapshot {}", name, other.id),
                "choose another name, or remove it first with --delete");
  }
  // An expiry reads the tags after it has removed the snapshots, so it may have missed this one.
  if (IsKeptWithout(store, snapshot, name)) return {snapshot.id};
  paimon::DeleteTag(store, name);
  throw Error(codes::kNotFound, fmt::format("snapshot {} has just expired", snapshot.id));
}

TagChange RemoveTag(const paimon::Store& store, const std::string& name) {
  if (name != "main") CheckUserTag(name);
  const paimon::Snapshot snapshot = paimon::ReadTag(store, name);
  if (paimon::IsKeptSnapshot(name)) RefuseIfHeld(store, name, snapshot.id);
  Release(store, store.LatestSchema().value(),
          std::array{ReadRoot(store, paimon::TagPath(store, name))});
  paimon::DeleteTag(store, name);
  return {snapshot.id};
}

RollbackResult Rollback(const paimon::Store& store, const paimon::Version& version) {
  const paimon::TableSchema schema = store.LatestSchema().value();
  paimon::CheckWritable(schema);
  RollbackResult result;
  paimon::RedoIfStale(schema,
                      [&] { result = Restore(store, schema, RequireSnapshot(store, version)); });
  return result;
}

}  // namespace lakepact::upkeep
