#include "run/slice/taken_index.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>

#include "formats/format.h"
#include "formats/input/fingerprint.h"
#include "lake/paimon/table/runs.h"
#include "run/slice/intake_parts.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

// A younger table has too few records to need an index.
constexpr int64_t kFewestSnapshots = 32;
// The index is stored again once it lags by this many.
constexpr int64_t kLag = 8;
constexpr size_t kKeySize = 16;

struct Index {
  int64_t snapshot_id = 0;
  // One after the other.
  std::string keys;
};

// It holds the file's name alone, since the file may grow, be compressed, or be reached through a
// link to its folder.
std::string IndexKeyOf(std::string_view location) {
  return source::DigestText(formats::WithoutCompression(AsciiLower(io::BaseName(location))))
      .substr(0, kKeySize);
}

void Add(const table::CommittedRun& run, Index& index) {
  const std::optional<table::PastIntake> past = table::IntakeOf(run);
  if (!past) return;
  for (const table::TakenFile& file : past->intake.files) {
    if (!file.digest.empty()) index.keys += IndexKeyOf(file.location);
  }
}

// Ties the keys to their very commit, since Java uses a snapshot's id again after a rollback.
std::string SealOf(const paimon::Snapshot& snapshot, std::string_view keys) {
  return source::DigestText(paimon::CommitIdentity(snapshot) + source::DigestText(keys));
}

std::string PathOf(const paimon::Store& store) { return io::Join(store.root(), "lakepact/taken"); }

std::optional<Index> Read(const paimon::Store& store) {
  const std::string text = store.fs().ReadIfExists(PathOf(store)).value_or("");
  const std::vector<std::string_view> lines = Split(text, '\n');
  const std::optional<int64_t> id = lines.size() == 3 ? ParseInt64(lines[0]) : std::nullopt;
  const std::optional<paimon::Snapshot> snapshot = id ? store.FindSnapshot(*id) : std::nullopt;
  if (!snapshot || SealOf(*snapshot, lines[2]) != lines[1]) return std::nullopt;
  return Index{snapshot->id, std::string(lines[2])};
}

void Store(const paimon::Store& store, int64_t snapshot_id, std::string_view keys) {
  io::BestEffort([&] {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(snapshot_id);
    if (!snapshot) return;
    store.fs().Put(PathOf(store),
                   fmt::format("{}\n{}\n{}", snapshot_id, SealOf(*snapshot, keys), keys));
  });
}

// Adds the runs up to `latest`. False if one of their snapshots or records has gone.
bool UpdateIndex(const paimon::Store& store, int64_t latest, Index& index) {
  for (int64_t id = index.snapshot_id + 1; id <= latest; ++id) {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot) return false;
    const auto run_id = snapshot->properties.find("lakepact.run-id");
    if (run_id == snapshot->properties.end()) continue;
    const std::optional<table::CommittedRun> run = table::RunLog(store).Find(run_id->second);
    if (!run) return false;
    Add(*run, index);
  }
  return true;
}

}  // namespace

bool MayHaveTaken(const paimon::Store& store, int64_t latest,
                  std::span<const source::FoundFile> files) {
  if (latest < kFewestSnapshots) return true;
  std::optional<Index> index = Read(store);
  if (!index || !UpdateIndex(store, latest, *index)) {
    index = Index();
    for (const table::RunRecord& record : table::RunLog(store).All()) Add(record.committed, *index);
  }
  if (latest - index->snapshot_id >= kLag) Store(store, latest, index->keys);

  std::unordered_set<std::string> wanted;
  for (const source::FoundFile& file : files) wanted.insert(IndexKeyOf(LocationOf(file)));
  for (size_t at = 0; at < index->keys.size(); at += kKeySize) {
    if (wanted.contains(index->keys.substr(at, kKeySize))) return true;
  }
  return false;
}

void DropTakenIndex(const paimon::Store& store) {
  if (store.fs().Stat(PathOf(store))) store.fs().Delete(PathOf(store));
}

}  // namespace lakepact::app
