#include "front/tables/table_transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include "front/tables/quarantine_users.h"
#include "front/tables/quarantines.h"
#include "front/tables/table_holds.h"
#include "lake/journal/attempt_log.h"
#include "lake/paimon/hold.h"
#include "lake/views/publish.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

constexpr std::string_view kRenameStart = "lakepact table rename ";

// A command that is killed while it writes the hold leaves this hidden file.
bool IsLeftOfPut(const FileInfo& file) {
  return io::BaseName(io::Parent(file.path)) == "schema" &&
         io::BaseName(file.path).starts_with('.') && file.path.ends_with(".tmp");
}

}  // namespace

table::Location LocateNewName(const table::Location& from, const std::string& name) {
  table::Location to = Locate({name, from.warehouse});
  if (FullName(to) != FullName(from)) return to;
  throw Error(codes::kInvalidArgument, fmt::format("{} is the table's own name", FullName(to)),
              "choose another name");
}

std::string RenameCommand(const table::Location& from, const table::Location& to) {
  return fmt::format("{}{} {}", kRenameStart, FullName(from), FullName(to));
}

std::string CopyCommand(const table::Location& from, const table::Location& to) {
  return fmt::format("lakepact table copy {} {}", FullName(from), FullName(to));
}

bool IsRenameCommand(std::string_view command) { return command.starts_with(kRenameStart); }

bool IsHeldBy(const paimon::Store& store, const std::string& command) {
  return store.LatestSchema().transform(paimon::HolderOf) == command;
}

std::optional<paimon::TableSchema> FindQuarantineSchema(FileSystem& fs,
                                                        const table::Location& location) {
  const paimon::Store store = StoreAt(fs, location);
  std::optional<paimon::TableSchema> schema = FindSoundSchema(store);
  if (!schema && fs.Stat(store.SchemaPath(0))) schema = store.ReadSchema(0);
  return schema && IsQuarantine(*schema) ? std::move(schema) : std::nullopt;
}

void RefuseLinkedTable(const paimon::Store& store, const std::string& name, std::string_view verb) {
  if (!io::IsLink(store.root())) return;
  throw Error(
      codes::kUnsupported,
      fmt::format("cannot {} {}: its folder is a link to {}", verb, name,
                  io::LinkTarget(store.root())),
      fmt::format("{} the table in the warehouse that holds it, and remove the link", verb));
}

publish::Withdrawn SurveyViews(const paimon::Store& store, const paimon::Options& options,
                               const std::string& name) {
  try {
    return publish::WithdrawViews(store, options, /*dry_run=*/true);
  } catch (const Error& error) {
    if (options.contains(paimon::kHoldOption)) throw;
    const std::string& hint = error.diagnostic().hint;
    throw Error(
        error.code(), error.what(),
        fmt::format("{}{}if the table's catalog is gone for good, first run: lakepact table "
                    "publish {} --option metadata.iceberg.storage=hadoop-catalog",
                    hint, hint.empty() ? "" : "; ", name));
  }
}

void RequireFreeName(FileSystem& fs, const table::Location& location,
                     const paimon::TableSchema& schema) {
  const paimon::Store store = StoreAt(fs, location);
  const std::string name = FullName(location);
  if (const std::optional<paimon::TableSchema> stored = store.LatestSchema()) {
    paimon::RefuseIfHeld(*stored);
    throw Error(codes::kAlreadyExists, fmt::format("the table {} exists already", name),
                fmt::format("choose another name, or first run: lakepact table drop {}", name));
  }
  io::FolderContents contents = io::ListBelow(fs, store.root());
  const std::string attempts = io::Join(store.root(), table::kAttemptsFolder);
  std::erase_if(contents.files,
                [&](const FileInfo& file) { return io::Parent(file.path) == attempts; });
  if (io::IsLink(store.root()) || !contents.links.empty() ||
      !std::ranges::all_of(contents.files, IsLeftOfPut)) {
    throw Error(codes::kAlreadyExists,
                fmt::format("{} is no table, but is not an empty folder either", store.root()),
                "choose another name, or move that folder away");
  }
  publish::ValidateTable(fs, store.root(), schema.fields, schema.options);
}

void RequireNoStrangeQuarantine(FileSystem& fs, const table::Location& from,
                                const table::Location& to) {
  const std::optional<table::Location> quarantine = FindOwnQuarantine(fs, to);
  if (!quarantine) return;
  const std::string name = FullName(*quarantine);
  if (RecordedRuns::Of(StoreAt(fs, from)).quarantines.contains(name)) return;
  throw Error(codes::kAlreadyExists,
              fmt::format("{} exists already, and holds the bad rows of another table", name),
              fmt::format("choose another name, or first run: lakepact table drop {}", name));
}

paimon::TableSchema ForQuarantineOf(paimon::TableSchema schema, const table::Location& from,
                                    const table::Location& to) {
  constexpr std::string_view kStart = "Rows that failed the contract of ";
  if (schema.comment == std::string(kStart) + from.name) {
    schema.comment = std::string(kStart) + to.name;
  }
  return schema;
}

TransferReport ConcludeTransfer(FileSystem& fs, const table::Location& from,
                                const table::Location& to, bool committed, Diagnostics& findings) {
  const auto publish = [&](const table::Location& location) {
    return CommitAndPublish(
        StoreAt(fs, location), FullName(location),
        [&](CommitReport& report) { report.committed = committed; }, findings);
  };
  if (committed) TransferHolds(fs, from, to, findings);
  TransferReport report{.commit = publish(to), .from = FullName(from)};
  if (const std::optional<table::Location> quarantine = FindOwnQuarantine(fs, to)) {
    report.quarantine = FullName(*quarantine);
    if (publish(*quarantine).publishing_failed) report.commit.publishing_failed = true;
  }
  return report;
}

Json DetailsOf(const TransferReport& report) {
  return {{"from", report.from},
          {"quarantine", report.quarantine ? Json(*report.quarantine) : Json()}};
}

}  // namespace lakepact::app
