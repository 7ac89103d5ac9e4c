#include "front/tables/table_copy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "front/tables/copied_replays.h"
#include "front/tables/copied_runs.h"
#include "front/tables/copy_layout.h"
#include "front/tables/copy_origin.h"
#include "front/tables/quarantine_users.h"
#include "front/tables/table_transfer.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/table.h"
#include "lake/paimon/upkeep/copy_table.h"
#include "lake/paimon/upkeep/table_folder.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::app {
namespace {

// Tells this attempt from a repeat of the command, which takes the unfinished table over.
constexpr const char* kAttemptOption = "lakepact.unfinished.attempt";

// A copy that is on hold until it is whole. Destroying it before then removes it.
class UnfinishedCopy {
 public:
  UnfinishedCopy(paimon::Store store, paimon::TableSchema schema, const std::string& command)
      : store_(std::move(store)), schema_(std::move(schema)) {
    paimon::TableSchema held = schema_;
    held.options[paimon::kHoldOption] = command;
    held.options[kAttemptOption] = attempt_;
    upkeep::ReserveTableFolder(store_, held);
    RequireOurs();
  }

  UnfinishedCopy(const UnfinishedCopy&) = delete;
  UnfinishedCopy& operator=(const UnfinishedCopy&) = delete;

  ~UnfinishedCopy() {
    io::BestEffort([&] {
      if (!stays_ && IsOurs()) upkeep::RemoveTableFolder(store_);
    });
  }

  upkeep::CopiedRows Fill(const upkeep::CopySource& source, const upkeep::CopyOptions& options) {
    // A table of this name whose folder was deleted by hand has left its view.
    publish::WithdrawViews(store_, {}, /*dry_run=*/false);
    CopyOrigin::Of(source.store).StoreIn(store_);
    try {
      return upkeep::CopyInto(source, store_, schema_, options);
    } catch (const Error& error) {
      if (error.code() != codes::kNotFound) throw;
      throw Error(codes::kNotFound, error.what(),
                  "if the original was expired, purged or masked meanwhile, repeat the command");
    }
  }

  // From now on a failure leaves the copy on hold, as a kill would.
  void Keep() { stays_ = true; }

  void Release() {
    RequireOurs();
    paimon::Release(store_, schema_);
  }

 private:
  bool IsOurs() const {
    const std::optional<paimon::TableSchema> stored = store_.LatestSchema();
    return stored && paimon::FindOption(stored->options, kAttemptOption) == attempt_;
  }

  void RequireOurs() const {
    if (IsOurs()) return;
    throw Error(codes::kConflict,
                fmt::format("another command has taken over the copy in {}", store_.root()));
  }

  paimon::Store store_;
  paimon::TableSchema schema_;
  std::string attempt_ = NewUuid();
  bool stays_ = false;
};

// Whether `copy` is what the command would make now. A repeat then only has to publish it.
bool IsFinishedCopy(const paimon::Store& copy, const upkeep::CopySource& source,
                    const paimon::TableSchema& schema) {
  const std::optional<paimon::TableSchema> stored = copy.LatestSchema();
  if (!stored || !HasSameLayout(*stored, schema)) return false;
  const std::optional<paimon::Snapshot> latest = copy.LatestSnapshot();
  if (!latest || !source.snapshot) return !latest && !source.snapshot;
  const std::string original = paimon::CommitIdentity(*source.snapshot);
  return paimon::CommitIdentity(*latest) == original ||
         paimon::FindOption(latest->properties, table::kCopyProperty) == original;
}

// The quarantine's name was free when the table was put on hold, so it is the copy's too.
void DiscardUnfinishedCopy(FileSystem& fs, const table::Location& from, const table::Location& to) {
  const paimon::Store store = StoreAt(fs, to);
  if (!IsHeldBy(store, CopyCommand(from, to))) return;
  if (const auto quarantine = FindOwnQuarantine(fs, to);
      quarantine &&
      !RecordedRuns::Of(StoreAt(fs, from)).quarantines.contains(FullName(*quarantine))) {
    const paimon::Store copied = StoreAt(fs, *quarantine);
    paimon::Hold(copied, CopyCommand(from, to));
    upkeep::RemoveTableFolder(copied);
  }
  upkeep::RemoveTableFolder(store);
}

Diagnostic DescribeMisfit(const upkeep::CopiedRows& copied, const std::string& table,
                          const std::vector<std::string>& key) {
  const std::string columns = fmt::format("{}", fmt::join(key, ", "));
  if (copied.without_key > 0) {
    return {.code = codes::kKeyMisfit,
            .message = fmt::format("the key ({}) is null in {} of {}", columns,
                                   Counted(copied.without_key, "row"), table),
            .hint = "choose another key, or first remove those rows with: lakepact table delete"};
  }
  return {.code = codes::kKeyMisfit,
          .message = fmt::format("under the key ({}), {} of {} would replace others", columns,
                                 Counted(copied.repeated, "row"), table),
          .hint = "add a column to the key, or keep the newest row of each key with --deduplicate"};
}

void NoteEntryName(const upkeep::CopySource& source, const paimon::TableSchema& schema,
                   const std::string& name, Diagnostics& findings) {
  for (const char* key : {"metadata.iceberg.table", "lakepact.iceberg.table"}) {
    const std::optional<std::string> entry = paimon::FindOption(source.schema.options, key);
    if (!entry || schema.options.contains(key)) continue;
    findings.Add({.code = codes::kUnusedOption,
                  .severity = Severity::kInfo,
                  .message = fmt::format("the catalog's entry {} stays the original's, and the "
                                         "copy is registered under its own name",
                                         *entry),
                  .hint = fmt::format("to name its entry, run: lakepact table publish {} --option "
                                      "metadata.iceberg.table=NAME",
                                      name)});
  }
}

// The table is read before its quarantine, which may be ahead of it, as after an interrupted run.
upkeep::CopiedRows MakeCopy(const upkeep::CopySource& source, const table::Location& from,
                            const table::Location& to, const paimon::TableSchema& schema,
                            const upkeep::CopyOptions& options) {
  FileSystem& fs = source.store.fs();
  RequireFreeName(fs, to, schema);
  std::optional<upkeep::CopySource> bad_rows;
  table::Location quarantine = to;
  quarantine.name += "_quarantine";
  if (const std::optional<table::Location> own = FindOwnQuarantine(fs, from)) {
    bad_rows = upkeep::CopySource::Of(StoreAt(fs, *own));
    RequireFreeName(fs, quarantine, bad_rows->schema);
  } else {
    RequireNoStrangeQuarantine(fs, from, to);
  }

  const std::string command = CopyCommand(from, to);
  UnfinishedCopy copy(StoreAt(fs, to), schema, command);
  const upkeep::CopiedRows copied = copy.Fill(source, options);
  if (!copied.fit(options)) return copied;
  if (bad_rows) {
    // Only the hold tells a repeat that what is left of the quarantine is its own.
    copy.Keep();
    UnfinishedCopy beside(StoreAt(fs, quarantine),
                          ForQuarantineOf(SchemaOfCopy(bad_rows->schema), from, to), command);
    beside.Fill(*bad_rows, {.cancelled = options.cancelled});
    beside.Release();
  }
  copy.Release();
  return copied;
}

}  // namespace

TransferReport CopyTable(FileSystem& fs, const CopyRequest& request, Diagnostics& findings) {
  const table::Location from = Locate(request.table);
  const table::Location to = LocateNewName(from, request.to);
  OpenTable(fs, from);
  const upkeep::CopySource source = upkeep::CopySource::Of(StoreAt(fs, from));
  const paimon::TableSchema schema = SchemaOfCopy(source.schema, request, findings);
  const paimon::Store store = StoreAt(fs, to);
  table::Binding::Of(store, schema);

  upkeep::CopiedRows copied;
  const bool is_new = !IsFinishedCopy(store, source, schema);
  const bool rewrites = !HasSameLayout(schema, SchemaOfCopy(source.schema));
  if (is_new) {
    if (schema.partition_keys != source.schema.partition_keys) {
      RequireReplayedBeforeOverwrites(fs, from);
    }
    if (!source.schema.primary_keys.empty() && schema.primary_keys != source.schema.primary_keys) {
      RequireReplayedBeforeNewKey(fs, from);
    }
    upkeep::CopyOptions options{.rewrites = rewrites,
                                .deduplicate = request.deduplicate,
                                .memory_limit = request.memory_limit,
                                .cancelled = request.cancelled};
    AdaptPastToCopy(source, schema, options);
    DiscardUnfinishedCopy(fs, from, to);
    copied = MakeCopy(source, from, to, schema, options);
    if (!copied.fit(options)) {
      findings.Add(DescribeMisfit(copied, FullName(from), schema.primary_keys));
      return {
          .commit = {.table = FullName(to), .counts = {{"rows_copied", 0}, {"rows_dropped", 0}}},
          .from = FullName(from)};
    }
    NoteEntryName(source, schema, FullName(to), findings);
  }
  if (rewrites) RelocateRowsToReplay(fs, from, to, /*is_fresh=*/true);
  TransferReport report = ConcludeTransfer(fs, from, to, is_new, findings);
  report.commit.counts = {{"rows_copied", copied.rows}, {"rows_dropped", copied.repeated}};
  return report;
}

}  // namespace lakepact::app
