#include "front/tables/table_maintain.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "front/reports/report_json.h"
#include "front/tables/table_holds.h"
#include "front/tables/table_upkeep.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/packed_history.h"
#include "lake/paimon/upkeep/alter.h"
#include "lake/paimon/upkeep/maintain.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/views/publish.h"
#include "lake/views/view.h"
#include "lake/write/trial_file_system.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::app {
namespace {

std::vector<table::Location> TablesToMaintain(FileSystem& fs, const MaintainRequest& request) {
  if (request.all_tables) {
    const std::string warehouse = WarehouseOr(request.table.warehouse);
    if (!fs.Stat(warehouse)) {
      throw Error(codes::kNotFound, fmt::format("there is no warehouse at {}", warehouse),
                  "name its folder with --warehouse");
    }
    return ListTables(fs, warehouse);
  }
  std::vector<table::Location> tables = {Locate(request.table)};
  if (FindQuarantine(fs, tables.front())) {
    tables.push_back(Locate(request.table));
    tables.back().name += "_quarantine";
  }
  return tables;
}

// A misspelt name must not look like a release.
void RequireReaders(FileSystem& fs, const std::vector<table::Location>& tables,
                    const std::vector<std::string>& readers) {
  if (readers.empty()) return;
  std::set<std::string> known;
  for (const table::Location& location : tables) {
    for (const Json& hold : HoldsJson(StoreAt(fs, location))) {
      known.insert(hold["reader"].get<std::string>());
    }
  }
  for (const std::string& reader : readers) {
    if (known.contains(reader)) continue;
    const std::vector<std::string_view> names(known.begin(), known.end());
    throw Error(codes::kNotFound, fmt::format("\"{}\" has no hold to release", reader),
                known.empty() ? "no reader has one" : SuggestOneOf(reader, names));
  }
}

class Maintenance {
 public:
  Maintenance(FileSystem& fs, const table::Location& location, const MaintainRequest& request,
              Diagnostics& findings)
      : trial_(fs, request.dry_run),
        location_(location),
        request_(request),
        findings_(findings),
        result_{.commit = {.table = FullName(location)}} {}

  // Nullopt if the table is skipped.
  std::optional<MaintainedTable> Run() && {
    bool is_skipped = false;
    Attempt([&] {
      const paimon::Store store = OpenForUpkeep(trial_, location_);
      is_skipped = !Admit(store);
      if (is_skipped) return;
      result_.view_was_behind = std::ranges::any_of(publish::AllViews(), [&](const auto* view) {
        bool is_behind = true;
        io::BestEffort(
            [&] { is_behind = view->State(store).value_or(publish::ViewState()).is_behind; });
        return is_behind;
      });
      result_.commit = CommitAndPublish(
          store, FullName(location_), [&](CommitReport& report) { Change(store, report); },
          findings_);
    });
    if (is_skipped) return std::nullopt;
    result_.files_deleted = std::ssize(trial_.deleted());
    for (const int64_t size : std::views::values(trial_.deleted())) result_.bytes_deleted += size;
    if (request_.dry_run) {
      result_.commit = {.table = FullName(location_),
                        .publishing_failed = result_.commit.publishing_failed};
    }
    return std::move(result_);
  }

 private:
  void Attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      if (error.code() == codes::kCancelled || error.code() == codes::kCatalogBehind) throw;
      Diagnostic failure = error.diagnostic();
      failure.message = fmt::format("{}: {}", FullName(location_), failure.message);
      findings_.Add(std::move(failure));
      result_.failed = true;
    }
  }

  bool Admit(const paimon::Store& store) {
    const paimon::TableSchema schema = store.LatestSchema().value();
    paimon::RefuseIfHeld(schema);
    try {
      paimon::CheckWritable(schema);
      table::CheckTypes(schema.fields);
      return true;
    } catch (const Error& error) {
      if (!request_.all_tables || error.code() != codes::kUnsupported) throw;
      return false;
    }
  }

  void Change(const paimon::Store& store, CommitReport& report) {
    if (request_.automatic) report.committed = Switch(store, *request_.automatic);
    result_.automatic = paimon::ExpiresItself(store.LatestSchema().value().options);
    for (const std::string& reader : request_.release) {
      if (ReleaseReader(store, reader)) result_.released.push_back(reader);
    }
    Attempt([&] {
      const lsm::CompactResult compacted = lsm::Compact(store, /*full=*/false);
      result_.files_compacted = compacted.files_removed;
      report.committed = report.committed || compacted.snapshot_id;
    });
    // If this fails, the view holds its history, and the last publication says why.
    io::BestEffort([&] { publish::PublishUnregistered(store.fs(), store.root()); });
    Attempt([&] { result_.expired = upkeep::Maintain(store, findings_); });
    Attempt([&] { result_.records_packed = table::PackHistory(store); });
    report.committed = report.committed || !result_.expired.snapshots.empty() ||
                       result_.expired.orphans > 0 || !result_.released.empty();
  }

  bool Switch(const paimon::Store& store, bool is_on) {
    const paimon::Options stored = store.LatestSchema().value().options;
    if (is_on && !paimon::ExpiresItself(stored)) AdoptReaders(trial_, location_, findings_);
    paimon::Options options = {{paimon::kUpkeepOption, is_on ? "true" : "false"}};
    paimon::AddUpkeepDefaults(options);
    std::erase_if(options, [&](const auto& option) {
      return option.first != paimon::kUpkeepOption && stored.contains(option.first);
    });
    return upkeep::Alter(store, {.set = std::move(options)}, findings_).has_value();
  }

  table::TrialFileSystem trial_;
  const table::Location& location_;
  const MaintainRequest& request_;
  Diagnostics& findings_;
  MaintainedTable result_;
};

}  // namespace

bool MaintainReport::has_failed() const {
  return std::ranges::any_of(tables, &MaintainedTable::failed);
}

bool MaintainReport::is_behind() const {
  return std::ranges::any_of(tables,
                             [](const auto& each) { return each.commit.publishing_failed; });
}

MaintainReport MaintainTables(FileSystem& fs, const MaintainRequest& request,
                              Diagnostics& findings) {
  const std::vector<table::Location> tables = TablesToMaintain(fs, request);
  RequireReaders(fs, tables, request.release);
  MaintainReport report;
  for (const table::Location& location : tables) {
    if (auto table = Maintenance(fs, location, request, findings).Run()) {
      report.tables.push_back(*std::move(table));
    } else {
      report.skipped.push_back(FullName(location));
    }
  }
  return report;
}

Json MaintainJson(const MaintainReport& report, bool dry_run, const Diagnostics& findings) {
  Json tables = Json::array();
  for (const MaintainedTable& table : report.tables) {
    tables.push_back(
        {{"table", table.commit.table},
         {"ok", !table.failed && !table.commit.publishing_failed},
         {"committed", table.commit.committed},
         {"iceberg_metadata",
          table.commit.iceberg_metadata ? Json(*table.commit.iceberg_metadata) : Json()},
         {"automatic", table.automatic},
         {"snapshots_expired", table.expired.snapshots},
         {"leftovers_deleted", table.expired.orphans},
         {"files_compacted", table.files_compacted},
         {"records_packed", table.records_packed},
         {"view_was_behind", table.view_was_behind},
         {"holds_released", table.released},
         {"files_deleted", table.files_deleted},
         {"bytes_deleted", table.bytes_deleted}});
  }
  Json diagnostics = Json::array();
  for (const Diagnostic& each : findings.all()) diagnostics.push_back(RenderJson(each, nullptr));
  return {{"dry_run", dry_run},
          {"tables", std::move(tables)},
          {"tables_skipped", report.skipped},
          {"diagnostics", std::move(diagnostics)}};
}

}  // namespace lakepact::app
