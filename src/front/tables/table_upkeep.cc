#include "front/tables/table_upkeep.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "front/tables/table_holds.h"
#include "lake/paimon/hold.h"
#include "lake/paimon/upkeep/alter.h"
#include "lake/paimon/upkeep/history.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/write/trial_file_system.h"
#include "run/pass/quarantine.h"
#include "schemas/paimon/column_list.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using Change = std::function<void(const paimon::Store&, CommitReport&)>;

CommitReport ChangeTable(FileSystem& fs, const TableRef& table, Diagnostics& findings,
                         const Change& change) {
  const table::Location location = Locate(table);
  const paimon::Store store = OpenForUpkeep(fs, location);
  paimon::RefuseIfHeld(store.LatestSchema().value());
  return CommitAndPublish(
      store, FullName(location), [&](CommitReport& report) { change(store, report); }, findings);
}

DataField ParseColumn(std::string_view text) {
  std::vector<DataField> fields = paimon::ParseColumnList(text);
  if (fields.size() == 1) return std::move(fields.front());
  throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is more than one column", text),
              "repeat the option for each");
}

// A path such as `stops[].berth` needs no quotes.
DataField ParseAddedColumn(std::string_view text) {
  text = Trim(text);
  const std::string_view path = text.substr(0, text.find_first_of(" \t"));
  const bool is_bare_path = path.contains('.') && path.find_first_of("`\"") == path.npos;
  return ParseColumn(is_bare_path ? fmt::format("`{}`{}", path, text.substr(path.size()))
                                  : std::string(text));
}

upkeep::Alteration Parse(const AlterRequest& request) {
  if (request.set.empty() && request.unset.empty() && request.add.empty() &&
      request.rename.empty() && request.drop.empty() && request.widen.empty() &&
      request.drop_not_null.empty()) {
    throw Error(codes::kInvalidArgument, "no change is named", "see: lakepact table alter --help");
  }
  upkeep::Alteration alteration{.set = request.set,
                                .unset = request.unset,
                                .renamed = request.rename,
                                .dropped = request.drop,
                                .made_nullable = request.drop_not_null};
  for (const std::string& text : request.add) alteration.added.push_back(ParseAddedColumn(text));
  for (const auto& [path, type] : request.widen) {
    alteration.widened[path] = ParseColumn("column " + type).type;
  }
  return alteration;
}

upkeep::Alteration ForQuarantine(const AlterRequest& request, const paimon::TableSchema& schema) {
  const auto has = [&](const std::string& column) {
    return FindField(schema.fields, pipeline::QuarantineName(column)).has_value();
  };
  upkeep::Alteration alteration;
  for (const auto& [from, to] : request.rename) {
    if (has(from))
      alteration.renamed[pipeline::QuarantineName(from)] = pipeline::QuarantineName(to);
  }
  for (const std::string& column : request.drop) {
    if (has(column)) alteration.dropped.push_back(pipeline::QuarantineName(column));
  }
  if (request.set.contains(paimon::kUpkeepOption) || paimon::ExpiresItself(schema.options)) {
    for (const auto& option : request.set) {
      if (paimon::IsUpkeepOption(option.first)) alteration.set.insert(option);
    }
    for (const std::string& key : request.unset) {
      if (paimon::IsUpkeepOption(key) && schema.options.contains(key))
        alteration.unset.push_back(key);
    }
  }
  return alteration;
}

void AlterQuarantine(FileSystem& fs, const TableRef& table, const AlterRequest& request,
                     Diagnostics& findings) {
  if (request.rename.empty() && request.drop.empty() &&
      std::ranges::none_of(std::views::keys(request.set), paimon::IsUpkeepOption) &&
      std::ranges::none_of(request.unset, paimon::IsUpkeepOption)) {
    return;
  }
  const std::optional<paimon::Store> store = FindQuarantine(fs, Locate(table));
  if (!store) return;
  const std::string name = FullName(Locate(table)) + "_quarantine";
  try {
    const upkeep::Alteration alteration = ForQuarantine(request, store->LatestSchema().value());
    CommitAndPublish(
        *store, name, [&](CommitReport&) { upkeep::Alter(*store, alteration, findings); },
        findings);
  } catch (const Error& error) {
    findings.Add({.code = error.code(),
                  .severity = Severity::kWarning,
                  .message = fmt::format("the quarantine did not follow: {}", error.what()),
                  .hint = fmt::format("change it with: lakepact table alter {}", name)});
  }
}

}  // namespace

paimon::Store OpenForUpkeep(FileSystem& fs, const table::Location& location) {
  return {fs, io::Absolute(OpenTable(fs, location).root())};
}

std::optional<paimon::Store> FindQuarantine(FileSystem& fs, const table::Location& location) {
  paimon::Store store(fs, OpenForUpkeep(fs, location).root() + "_quarantine");
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema || !FindField(schema->fields, "_errors")) return std::nullopt;
  return store;
}

CommitReport AlterTable(FileSystem& fs, const TableRef& table, const AlterRequest& request,
                        Diagnostics& findings) {
  const upkeep::Alteration alteration = Parse(request);
  return ChangeTable(fs, table, findings, [&](const paimon::Store& store, CommitReport& report) {
    if (paimon::ExpiresItself(request.set)) AdoptReaders(fs, Locate(table), findings);
    const std::optional<int64_t> id = upkeep::Alter(store, alteration, findings);
    report.committed = id.has_value();
    report.counts = {{"schema_id", id.value_or(store.LatestSchema().value().id)}};
    AlterQuarantine(fs, table, request, findings);
  });
}

std::vector<paimon::Tag> ListTags(FileSystem& fs, const TableRef& table) {
  return upkeep::ListUserTags(OpenTable(fs, table));
}

CommitReport TagTable(FileSystem& fs, const TableRef& table, const std::string& name,
                      const paimon::Version& version, Diagnostics& findings) {
  return ChangeTable(fs, table, findings, [&](const paimon::Store& store, CommitReport& report) {
    const upkeep::TagChange change = upkeep::AddTag(store, name, version);
    report.committed = change.changed;
    report.snapshot_id = change.snapshot_id;
  });
}

CommitReport UntagTable(FileSystem& fs, const TableRef& table, const std::string& name,
                        Diagnostics& findings) {
  return ChangeTable(fs, table, findings, [&](const paimon::Store& store, CommitReport& report) {
    report.snapshot_id = upkeep::RemoveTag(store, name).snapshot_id;
    report.committed = true;
  });
}

CommitReport RollBackTable(FileSystem& fs, const TableRef& table, const paimon::Version& version,
                           Diagnostics& findings) {
  if (version.is_latest()) {
    throw Error(codes::kInvalidArgument, "give --snapshot or --tag",
                "lakepact table history shows the snapshots");
  }
  return ChangeTable(fs, table, findings, [&](const paimon::Store& store, CommitReport& report) {
    const upkeep::RollbackResult result = upkeep::Rollback(store, version);
    report.committed = result.snapshot_id.has_value();
    report.snapshot_id = result.snapshot_id;
    report.counts = {{"restored_snapshot_id", result.restored_snapshot_id},
                     {"files_removed", result.files_removed},
                     {"files_restored", result.files_restored}};
  });
}

upkeep::ExpireOptions ParseExpireOptions(const std::string& keep, const std::string& older_than,
                                         bool orphans) {
  upkeep::ExpireOptions options{.keep = ParseInt64(keep), .orphans = orphans};
  if (!keep.empty() && options.keep.value_or(0) < 1) {
    throw Error(codes::kInvalidArgument, fmt::format("--keep does not take \"{}\"", keep),
                "keep at least 1 snapshot");
  }
  if (older_than.empty()) return options;
  io::BestEffort(
      [&] { options.older_than_millis = paimon::DurationOption({{"age", older_than}}, "age", 0); });
  if (options.older_than_millis) return options;
  throw Error(codes::kInvalidArgument, fmt::format("--older-than does not take \"{}\"", older_than),
              "write a whole number and one of ms, s, min, h and d");
}

ExpireReport ExpireTable(FileSystem& fs, const TableRef& table,
                         const upkeep::ExpireOptions& options, bool dry_run,
                         Diagnostics& findings) {
  table::TrialFileSystem trial(fs, dry_run);
  ExpireReport expiry;
  expiry.commit = ChangeTable(trial, table, findings, [&](const auto& store, CommitReport& report) {
    expiry.result = upkeep::Expire(store, options, findings);
    report.committed = !dry_run && !trial.deleted().empty();
  });
  expiry.files = trial.deleted();
  if (dry_run) {
    // The version that it names was never written.
    expiry.commit.published = false;
    expiry.commit.iceberg_metadata.reset();
  }
  return expiry;
}

}  // namespace lakepact::app
