#pragma once

// What the targets that load from a table still need of its history. Each reader notes that in the
// table's `lakepact/readers`, so expiry knows of it wherever the target lies. A hold has names and
// ids, and no data value. All of this throws as `paimon::Store` does.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::table {

/// A reader has at most one hold of each kind. They lie apart, since every run changes the first
/// and the second can be long.
enum class HoldKind { kLoad, kReplay };

struct ReaderHold {
  /// As `ReaderName` gives it.
  std::string reader;
  HoldKind kind = HoldKind::kLoad;
  /// The snapshot from which the reader follows rows through the commit log. Another engine's
  /// compaction does not say where it put them, so the files that it replaced have to stay.
  int64_t since = 0;
  /// Snapshots that must stay readable. Expiry keeps them as tags.
  std::set<int64_t> snapshots;
  /// Data files of a key table, by `paimon::FirstName`, in which quarantined rows have their
  /// numbers. For a load, those of a run that has not yet said whether it quarantined any.
  std::set<std::string> files;
  /// When it was stored.
  int64_t time_millis = 0;
};

/// `load` or `replay`.
std::string_view NameOf(HoldKind kind);

/// For the target at the absolute path `target`: `DB.NAME` if it is a table of the same warehouse,
/// which may then move as a whole, and otherwise that path.
std::string ReaderName(const paimon::Store& source, std::string_view target);

std::optional<ReaderHold> FindHold(const paimon::Store& store, std::string_view reader,
                                   HoldKind kind);
/// By reader.
std::vector<ReaderHold> ListHolds(const paimon::Store& store);
void PutHold(const paimon::Store& store, const ReaderHold& hold);
/// False if there was none.
bool ReleaseHold(const paimon::Store& store, std::string_view reader, HoldKind kind);

/// The snapshot, also if it has expired and is kept as a tag.
std::optional<paimon::Snapshot> FindKeptSnapshot(const paimon::Store& store, int64_t id);

/// A held file outlives the manifests that name it. This notes what it takes to read the file then.
void NoteSparedFile(const paimon::Store& store, const paimon::DataFileMeta& file);
/// That note, by `paimon::FirstName`. The file itself may have been purged.
std::optional<paimon::DataFileMeta> FindSparedFile(const paimon::Store& store,
                                                   std::string_view name);
/// Removes the notes of all files but those that are `held`.
void ForgetSparedFiles(const paimon::Store& store, const std::set<std::string>& held);

}  // namespace lakepact::table
