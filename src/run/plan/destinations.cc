#include "run/plan/destinations.h"

#include "contract/table_name.h"
#include "run/plan/refusal.h"
#include "schemas/table/table_ref.h"
#include "sinks/all/connectors.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Execution;
using contract::Place;
using sink::Connector;
using sink::Destination;
using sink::FindConnector;

constexpr std::string_view kQuarantine = "_quarantine";

std::string TableFormat() { return std::string(sink::DefaultConnector().name); }

// Files in a warehouse take the names that a table could have.
void RequireTableName(const table::Location& location) { sink::DefaultConnector().root(location); }

// What the place says, or else what its path ends in if that is some kind of data.
std::string NamedFormat(const Place& place) {
  if (!place.format.empty()) return place.format;
  const size_t dot = place.path.rfind('.');
  const std::string ending = dot == std::string::npos ? "" : AsciiLower(place.path.substr(dot + 1));
  return IsAmong(ending, "csv parquet tsv json jsonl ndjson avro orc xlsx gz zst db duckdb delta")
             ? ending
             : "";
}

// `server` says where the data goes if `materialization` does not, but its path may be that of the
// source, so a flag replaces it.
Place TargetPlace(const RunRequest& run, const Execution& execution) {
  Place place = execution.materialization.target;
  if (!place.empty() || !execution.server) return place;
  const bool is_replaced = !run.check.warehouse.empty() || !run.table.empty();
  if (is_replaced && execution.server->place.table.empty()) return place;
  Place server = execution.server->place;
  if (!place.format.empty() || !server.table.empty()) server.format = place.format;
  return server;
}

std::string TableName(const Place& place, const std::string& fallback) {
  if (place.table.empty()) return fallback;
  return place.database.empty() ? place.table : place.database + "." + place.table;
}

// A path alone means Parquet files, as in LakeLogic, unless a flag speaks of tables.
std::string TargetFormat(const RunRequest& run, const Place& place) {
  if (!run.target_format.empty()) return run.target_format;
  if (!place.format.empty()) return place.format;
  if (place.path.empty() || !run.table.empty()) return TableFormat();
  std::string ending = NamedFormat(place);
  if (!ending.empty()) return ending;
  return run.check.warehouse.empty() ? "parquet" : TableFormat();
}

// The flags replace a path that names no files on this machine.
bool UsesPath(const RunRequest& run, const Place& place, const Connector& format) {
  if (place.path.empty() || !run.table.empty()) return false;
  return run.check.warehouse.empty() ||
         (!format.abilities.is_table && io::RemoteScheme(place.path).empty());
}

// --target-format also replaces a quarantine's format that cannot be written.
std::string QuarantineFormat(const RunRequest& run, const Execution& execution) {
  const Place& place = execution.quarantine.place;
  std::string named = NamedFormat(place);
  if (FindConnector(named) != nullptr || (!named.empty() && run.target_format.empty()))
    return named;
  if (!place.table.empty()) return TableFormat();
  const std::string of_target = TargetFormat(run, TargetPlace(run, execution));
  return place.path.empty() || of_target == "csv" ? of_target : "parquet";
}

void RefusePath(const Place& place, const Connector& format, std::string_view role,
                std::string_view flag, Diagnostics& findings) {
  const std::string what = fmt::format("the {} path \"{}\"", role, place.path);
  if (format.abilities.is_table) {
    Refuse(findings, place.origin, what + " for a table",
           fmt::format("write it as database.table{}", flag));
  } else if (!io::RemoteScheme(place.path).empty()) {
    Refuse(findings, place.origin, what,
           fmt::format("Parquet and CSV files are written to the local disk: name a path there{}",
                       flag));
  } else if (place.path.contains('{')) {
    Refuse(findings, place.origin, "the variable in " + what, "pass --var NAME=VALUE");
  }
}

const Connector* RequireFormat(const std::string& name, const Place& place, std::string_view role,
                               Diagnostics& findings) {
  const Connector* const format = FindConnector(name);
  if (format == nullptr) {
    Refuse(findings, place.origin, fmt::format("the {} format \"{}\"", role, name),
           "pass --target-format " + sink::DescribeConnectors());
  }
  return format;
}

// A path that ends in the other format's extension takes that of the chosen one.
std::string FilesAt(const Place& place, const Connector& format, std::string_view contract_file) {
  std::string path(io::StripFileScheme(place.path));
  if (const std::string ending = NamedFormat({.path = path});
      !ending.empty() && FindConnector(ending) != &format) {
    path.replace(path.rfind('.'), std::string::npos, format.extension);
  }
  const std::string_view folder = io::Parent(contract_file);
  return io::Absolute(folder.empty() || path.starts_with('/') ? path : io::Join(folder, path));
}

Destination InWarehouse(const table::Location& location, const Connector& format) {
  if (format.abilities.is_table) return {.connector = &format, .table = location};
  RequireTableName(location);
  return {.connector = &format,
          .path = io::Absolute(
              io::Join(io::Join(location.warehouse, location.database), location.name))};
}

// Some warehouses hold the rows of `counts.csv` as the table `csv` of the database `counts`. They
// go on being loaded there, so that no table is left behind.
std::string DefaultTableName(FileSystem& fs, const RunRequest& run, const contract::Asset& asset) {
  std::string name = contract::TableNameOf(asset);
  const std::string& stored = asset.stored_name();
  if (name == stored || stored.find_first_of("/\\:$") != std::string::npos) return name;
  const table::Location split = Locate({.name = stored, .warehouse = run.check.warehouse});
  if (split.database.empty() || split.database == "sys") return name;
  const auto exists = [&](const Connector& format) {
    return sink::Inspect(fs, InWarehouse(split, format))->memory().exists;
  };
  const bool has_files =
      io::RemoteScheme(split.warehouse).empty() && exists(*FindConnector("parquet"));
  return has_files || exists(sink::DefaultConnector()) ? stored : name;
}

Destination PlaceQuarantine(FileSystem& fs, const RunRequest& run, const contract::Asset& asset,
                            std::string_view contract_file) {
  const Place& place = asset.execution.quarantine.place;
  const Connector& format = *FindConnector(QuarantineFormat(run, asset.execution));
  table::Location location = ChooseLocation(fs, run, asset);
  if (!place.path.empty()) {
    std::string path = FilesAt(place, format, contract_file);
    // Several contracts may name one folder.
    if (NamedFormat({.path = path}).empty() && io::BaseName(path) != location.name) {
      RequireTableName(location);
      path = io::Join(path, location.name);
    }
    return {.connector = &format, .path = path};
  }
  Destination beside = ChooseTarget(fs, run, asset, contract_file);
  if (place.table.empty() && !beside.is_table() && !format.abilities.is_table) {
    const bool is_one_file = !NamedFormat({.path = beside.path}).empty();
    if (is_one_file) beside.path.resize(beside.path.rfind('.'));
    return {.connector = &format,
            .path = fmt::format("{}{}{}", beside.path, kQuarantine,
                                is_one_file ? format.extension : "")};
  }
  location.name = place.table.empty() ? location.name.append(kQuarantine) : place.table;
  if (!place.database.empty()) location.database = place.database;
  return InWarehouse(location, format);
}

}  // namespace

void RefuseDestinations(const contract::Asset& asset, const RunRequest& run,
                        Diagnostics& findings) {
  const Place place = TargetPlace(run, asset.execution);
  const Connector* const format =
      RequireFormat(TargetFormat(run, place), place, "target", findings);
  if (format == nullptr) return;
  const std::string name = TableName(place, contract::TableNameOf(asset));
  if (UsesPath(run, place, *format)) {
    RefusePath(place, *format, "target", ", or pass --warehouse", findings);
  } else if (run.table.empty() && name.contains('{')) {
    Refuse(findings, place.table.empty() ? asset.origin : place.origin,
           fmt::format("the variable in \"{}\"", name), "pass --var NAME=VALUE, or --table");
  }
  const Place& bad = asset.execution.quarantine.place;
  const Connector* const bad_format =
      RequireFormat(QuarantineFormat(run, asset.execution), bad, "quarantine", findings);
  if (bad_format != nullptr && !bad.path.empty())
    RefusePath(bad, *bad_format, "quarantine", "", findings);
  if (TableName(bad, "").contains('{')) {
    Refuse(findings, bad.origin, fmt::format("the variable in \"{}\"", TableName(bad, "")),
           "pass --var NAME=VALUE");
  }
}

table::Location ChooseLocation(FileSystem& fs, const RunRequest& request,
                               const contract::Asset& asset) {
  std::string name = request.table;
  if (name.empty()) name = TableName(TargetPlace(request, asset.execution), "");
  if (name.empty()) name = DefaultTableName(fs, request, asset);
  return Locate({.name = std::move(name), .warehouse = request.check.warehouse});
}

Destination ChooseTarget(FileSystem& fs, const RunRequest& run, const contract::Asset& asset,
                         std::string_view contract_file) {
  const Place place = TargetPlace(run, asset.execution);
  const Connector& format = *FindConnector(TargetFormat(run, place));
  if (!UsesPath(run, place, format)) return InWarehouse(ChooseLocation(fs, run, asset), format);
  return {.connector = &format, .path = FilesAt(place, format, contract_file)};
}

Destination ChooseQuarantine(FileSystem& fs, const RunRequest& run, const contract::Asset& asset,
                             std::string_view contract_file) {
  Destination quarantine = PlaceQuarantine(fs, run, asset, contract_file);
  quarantine.guards_formulas = quarantine.connector->name == "csv";
  return quarantine;
}

}  // namespace lakepact::app
