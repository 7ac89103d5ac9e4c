#include "sources/tables/source_hold.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/upkeep_options.h"
#include "sources/tables/table_reading.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

using table::HoldKind;
using table::ReaderHold;

class SourceHolds {
 public:
  // A table that lakepact writes is held even before it expires itself, since it may do so later.
  static std::optional<SourceHolds> Open(FileSystem& fs, const TableReader& reader) {
    std::optional<SourceHolds> holds;
    if (fs.is_dry_run() || reader.source == reader.target) return holds;
    io::BestEffort([&] {
      const paimon::Store store(fs, reader.source);
      const std::optional<paimon::TableSchema> schema = store.LatestSchema();
      if (!schema) return;
      if (paimon::ExpiresItself(schema->options) ||
          store.LatestSnapshot().transform(paimon::IsOurs) == true) {
        holds = SourceHolds(store, *schema, reader);
      }
    });
    return holds;
  }

  void Try(Diagnostics& findings, const std::function<void()>& step) const {
    try {
      step();
    } catch (const Error& error) {
      if (!expires_itself_) return;
      findings.Add({.code = codes::kSourceNotHeld,
                    .severity = Severity::kWarning,
                    .message = fmt::format("cannot tell {} which of its history {} needs: {}",
                                           store_.root(), name_, error.what()),
                    .hint = "allow writes to its folder lakepact/readers; until then, load and "
                            "replay before that history expires"});
    }
  }

  void Begin(const Intake& intake) {
    read_ = intake.table.snapshot_id;
    mode_ = intake.mode;
    is_whole_ = intake.whole_table;
    for (const TakenFile& file : intake.files) {
      if (!has_key_ || file.location.ends_with(kDeletesSuffix)) continue;
      files_.emplace(io::BaseName(WithoutSuffix(file.location)));
    }
    if (mode_ == Intake::Mode::kReplay) return;
    const bool is_stored = Recover();
    if (!has_key_ && is_stored) return;
    std::set<int64_t> snapshots = reader_.bases;
    snapshots.insert(read_);
    PutLoad(std::move(snapshots), files_);
  }

  void End(Taken taken) const {
    const bool is_replay = mode_ == Intake::Mode::kReplay;
    if (taken == Taken::kNothing) {
      if (!is_replay) PutLoad(reader_.bases);
      return;
    }
    // Only the rows of this run are due from now on.
    const bool replaces = is_replay || is_whole_;
    if (taken == Taken::kSomeQuarantined) {
      AddPending(read_, files_, replaces);
    } else if (replaces) {
      ReleasePending();
    }
    if (!is_replay) PutLoad(BasesAfterCommit());
  }

  void Confirm() {
    if (!Recover() || SeemsAbandoned()) PutLoad(reader_.bases);
  }

  void ReleasePending() const { table::ReleaseHold(store_, name_, HoldKind::kReplay); }

 private:
  SourceHolds(const paimon::Store& store, const paimon::TableSchema& schema,
              const TableReader& reader)
      : store_(store),
        reader_(reader),
        name_(table::ReaderName(store, reader.target)),
        has_key_(!schema.primary_keys.empty()),
        expires_itself_(paimon::ExpiresItself(schema.options)) {}

  // An interrupted run may have committed, and quarantined rows. False unless the stored hold can
  // stay as it is.
  bool Recover() {
    const std::optional<ReaderHold> stored = table::FindHold(store_, name_, HoldKind::kLoad);
    if (!stored) return false;
    reader_.bases.insert_range(stored->snapshots);
    if (!has_key_) reader_.bases.insert(stored->since);
    if (stored->files.empty()) return true;
    AddPending(stored->since, stored->files, /*replaces=*/false);
    return false;
  }

  // The source warns of a load that has left its hold untouched for the whole retention.
  bool SeemsAbandoned() const {
    const std::optional<ReaderHold> stored = table::FindHold(store_, name_, HoldKind::kLoad);
    const std::optional<paimon::TableSchema> schema = store_.LatestSchema();
    return stored && schema &&
           NowMillis() - stored->time_millis >=
               paimon::UpkeepSettings(schema->options).age_millis / 2;
  }

  std::set<int64_t> BasesAfterCommit() const {
    if (mode_ != Intake::Mode::kFull) return {read_};
    if (reader_.overwrites) return {};
    // A full load follows no deletes, so the next incremental one takes those since the load
    // before.
    if (!has_key_ || reader_.bases.empty()) return {read_};
    return {*reader_.bases.begin(), read_};
  }

  // The commit log is enough to follow the rows of an append table.
  void PutLoad(std::set<int64_t> snapshots, std::set<std::string> files = {}) const {
    snapshots.erase(0);
    if (snapshots.empty()) {
      table::ReleaseHold(store_, name_, HoldKind::kLoad);
      return;
    }
    const int64_t since = *snapshots.begin();
    if (!has_key_) snapshots.clear();
    table::PutHold(store_, {.reader = name_,
                            .since = since,
                            .snapshots = std::move(snapshots),
                            .files = std::move(files)});
  }

  void AddPending(int64_t since, const std::set<std::string>& files, bool replaces) const {
    const std::optional<ReaderHold> stored = table::FindHold(store_, name_, HoldKind::kReplay);
    if (stored && !replaces && std::ranges::includes(stored->files, files)) return;
    ReaderHold hold =
        stored.value_or(ReaderHold{.reader = name_, .kind = HoldKind::kReplay, .since = since});
    if (replaces) hold.files.clear();
    if (is_whole_ && replaces) hold.since = since;
    hold.files.insert_range(files);
    table::PutHold(store_, hold);
  }

  paimon::Store store_;
  TableReader reader_;
  std::string name_;
  bool has_key_;
  bool expires_itself_;
  // Of the run that has begun.
  int64_t read_ = 0;
  Intake::Mode mode_ = Intake::Mode::kFull;
  bool is_whole_ = false;
  std::set<std::string> files_;
};

}  // namespace

Acknowledge HoldSource(FileSystem& fs, const TableReader& reader, const Intake& intake,
                       Diagnostics& findings) {
  std::optional<SourceHolds> holds = SourceHolds::Open(fs, reader);
  if (!holds) return {};
  bool has_begun = false;
  holds->Try(findings, [&] {
    holds->Begin(intake);
    has_begun = true;
  });
  if (!has_begun) return {};
  return [begun = *std::move(holds)](Taken taken, Diagnostics& later) {
    begun.Try(later, [&] { begun.End(taken); });
  };
}

void ConfirmHold(FileSystem& fs, const TableReader& reader, Diagnostics& findings) {
  if (auto holds = SourceHolds::Open(fs, reader)) holds->Try(findings, [&] { holds->Confirm(); });
}

void ReleaseReplayHold(FileSystem& fs, const TableReader& reader, Diagnostics& findings) {
  if (const auto holds = SourceHolds::Open(fs, reader)) {
    holds->Try(findings, [&] { holds->ReleasePending(); });
  }
}

}  // namespace lakepact::source
