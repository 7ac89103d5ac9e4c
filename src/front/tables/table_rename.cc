#include "front/tables/table_rename.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <utility>
#include <vector>

#include "front/tables/copied_replays.h"
#include "front/tables/quarantine_users.h"
#include "front/tables/quarantines.h"
#include "front/tables/table_transfer.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/dropped_retractions.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/upkeep/table_folder.h"
#include "lake/views/publish.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"

namespace lakepact::app {
namespace {

// The table is put on hold, and moves while it stays so. Its own quarantine follows in the same
// way. The table is released last, so until then the hold is at one of its two names, or at both.
class Renaming {
 public:
  Renaming(FileSystem& fs, table::Location from, table::Location to)
      : fs_(fs), from_(std::move(from)), to_(std::move(to)), command_(RenameCommand(from_, to_)) {}

  // False if an earlier call has done it all.
  bool Run() const {
    if (!IsHeld(to_)) {
      if (!FindTable(fs_, from_) && WasRenamed()) return false;
      Begin();
    }
    if (IsHeld(from_)) Move(from_, to_);

    const std::optional<table::Location> old_quarantine = OwnQuarantineOf(from_);
    const std::optional<table::Location> new_quarantine = OwnQuarantineOf(to_);
    if (old_quarantine && new_quarantine) {
      if (IsHeld(*old_quarantine)) Move(*old_quarantine, *new_quarantine);
      if (IsHeld(*new_quarantine)) {
        Finish(*old_quarantine, *new_quarantine,
               ForQuarantineOf(FindTable(fs_, *new_quarantine).value(), from_, to_));
      }
    }
    Finish(from_, to_, FindTable(fs_, to_).value());
    return true;
  }

 private:
  bool IsHeld(const table::Location& location) const {
    return IsHeldBy(StoreAt(fs_, location), command_);
  }

  bool WasRenamed() const {
    const std::optional<paimon::TableSchema> schema = FindTable(fs_, to_);
    return schema &&
           paimon::FindOption(schema->options, paimon::kRenamedFromOption) == FullName(from_);
  }

  void Begin() const {
    OpenTable(fs_, from_);
    try {
      Check();
      RelocateRowsToReplayInCopies(fs_, from_);
      table::RestoreDroppedRetractions(StoreAt(fs_, from_));
      paimon::Hold(StoreAt(fs_, from_), command_);
      if (const auto quarantine = FindOwnQuarantine(fs_, from_)) {
        paimon::Hold(StoreAt(fs_, *quarantine), command_);
      }
      Move(from_, to_);
    } catch (const Error&) {
      io::BestEffort([&] { GiveUpIfUnmoved(); });
      throw;
    }
  }

  // A name that cannot be had must not leave the table on hold for good.
  void GiveUpIfUnmoved() const {
    if (IsHeld(to_)) return;
    for (const auto& location : {OwnQuarantineOf(from_), std::optional(from_)}) {
      if (!location || !IsHeld(*location)) continue;
      const paimon::Store store = StoreAt(fs_, *location);
      paimon::Release(store, store.LatestSchema().value());
      io::BestEffort([&] { publish::Publish(fs_, store.root()); });
    }
  }

  void Check() const {
    const paimon::TableSchema schema = CheckMove(from_, to_);
    if (IsQuarantine(schema)) RefuseIfInUse();

    const std::optional<table::Location> quarantine = FindOwnQuarantine(fs_, from_);
    if (!quarantine) return RequireNoStrangeQuarantine(fs_, from_, to_);
    table::Location renamed = to_;
    renamed.name += "_quarantine";
    CheckMove(*quarantine, renamed);
    if (FindShare(fs_, from_, RecordedRuns::Of(StoreAt(fs_, from_)), *quarantine).is_sole_user) {
      return;
    }
    throw Error(
        codes::kUnsupported,
        fmt::format("cannot rename {}: other contracts keep bad rows in its quarantine {}, "
                    "and would not find them under another name",
                    FullName(from_), FullName(*quarantine)),
        fmt::format("run `{}`, and then drop {}", CopyCommand(from_, to_), FullName(from_)));
  }

  paimon::TableSchema CheckMove(const table::Location& from, const table::Location& to) const {
    const paimon::Store store = StoreAt(fs_, from);
    RefuseLinkedTable(store, FullName(from), "rename");
    paimon::TableSchema schema = store.LatestSchema().value();
    if (paimon::HolderOf(schema) != command_) paimon::RefuseIfHeld(schema);
    paimon::RefuseIfMasking(schema);
    RequireFreeName(fs_, to, schema);
    SurveyViews(store, schema.options, FullName(from));
    return schema;
  }

  // Replays and purges find a quarantine by its name.
  void RefuseIfInUse() const {
    const std::vector<std::string> users = FindQuarantineUsers(fs_, from_);
    if (users.empty()) return;
    throw Error(codes::kUnsupported,
                fmt::format("cannot rename {}: it is the quarantine of {}", FullName(from_),
                            fmt::join(users, ", ")),
                "a table's own quarantine follows when the table is renamed; to keep these rows "
                "under another name, use: lakepact table copy");
  }

  // The views go first, since a catalog may refuse to remove an entry whose files are gone.
  void Move(const table::Location& from, const table::Location& to) const {
    const paimon::Store source = StoreAt(fs_, from);
    const paimon::Store target = StoreAt(fs_, to);
    const paimon::TableSchema held = source.LatestSchema().value();
    table::RunLog(source).Settle();
    publish::WithdrawViews(source, held.options, /*dry_run=*/false);
    upkeep::MoveTableFolder(source, target, held);
  }

  void Finish(const table::Location& from, const table::Location& to,
              paimon::TableSchema schema) const {
    if (const paimon::Store old = StoreAt(fs_, from); !old.LatestSchema()) {
      // A publisher that began before the hold may have written a view again.
      publish::WithdrawViews(old, schema.options, /*dry_run=*/false);
      io::PruneFolders(fs_, old.root());
    }
    const paimon::Store store = StoreAt(fs_, to);
    // A table of this name whose folder was deleted by hand has left its view.
    publish::WithdrawViews(store, {}, /*dry_run=*/false);
    schema.options[paimon::kRenamedFromOption] = FullName(from);
    // Some releases of Java Paimon store the table's folder.
    schema.options.erase("path");
    paimon::Release(store, std::move(schema));
  }

  FileSystem& fs_;
  table::Location from_;
  table::Location to_;
  std::string command_;
};

}  // namespace

TransferReport RenameTable(FileSystem& fs, const TableRef& table, const std::string& to,
                           Diagnostics& findings) {
  const table::Location from = Locate(table);
  const table::Location renamed = LocateNewName(from, to);
  const bool committed = Renaming(fs, from, renamed).Run();
  return ConcludeTransfer(fs, from, renamed, committed, findings);
}

}  // namespace lakepact::app
