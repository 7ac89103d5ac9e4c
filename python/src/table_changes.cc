// The `table` commands that may change a table. Each returns its JSON report.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "front/tables/table_compact.h"
#include "front/tables/table_copy.h"
#include "front/tables/table_drop.h"
#include "front/tables/table_json.h"
#include "front/tables/table_maintain.h"
#include "front/tables/table_publish.h"
#include "front/tables/table_rename.h"
#include "input_rows.h"
#include "table_call.h"

namespace lakepact::python {
namespace {

using app::TableRef;
using Names = std::vector<std::string>;
using Pairs = std::map<std::string, std::string>;
using SnapshotId = std::optional<int64_t>;

Json Committed(const app::CommitReport& report, const Json& details = Json::object()) {
  Json json = app::CommitJson(report, {}, &details);
  json["publishing_failed"] = report.publishing_failed;
  return json;
}

std::string Create(const TableRef& table, const app::TableLayout& layout,
                   const std::string& columns, const Document* contract, const std::string& asset,
                   const Names& sources, nb::handle rows, bool is_in_memory,
                   const app::TextFlags& text) {
  InputRows input(rows, is_in_memory);
  const app::CreateRequest request{.table = table,
                                   .layout = layout,
                                   .columns = columns,
                                   .sources = sources,
                                   .stream = input.stream(),
                                   .contract = contract,
                                   .asset = asset,
                                   .text = text};
  const auto work = [&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(CreateTable(fs, request, findings));
  };
  return CallOnTables(work, contract, input.caller());
}

std::string Write(const TableRef& table, const app::TableLayout& layout, const Names& sources,
                  nb::handle rows, bool is_in_memory, const app::TextFlags& text,
                  const std::string& strategy, const Pairs& partition, const std::string& op_column,
                  const std::string& run_id, int64_t memory_limit, bool allow_empty,
                  bool allow_shrink) {
  InputRows input(rows, is_in_memory);
  const auto work = [&](FileSystem& fs, const Cancelled& cancelled, Diagnostics& findings) {
    const app::WriteReport report = app::WriteTable(fs,
                                                    {.table = table,
                                                     .layout = layout,
                                                     .sources = sources,
                                                     .stream = input.stream(),
                                                     .text = text,
                                                     .strategy = strategy,
                                                     .partition = partition,
                                                     .op_column = op_column,
                                                     .run_id = run_id,
                                                     .memory_limit = memory_limit,
                                                     .allow_empty = allow_empty,
                                                     .allow_shrink = allow_shrink,
                                                     .cancelled = &cancelled},
                                                    findings);
    return Committed(report.commit, DetailsOf(report));
  };
  return CallOnTables(work, nullptr, input.caller());
}

std::string DeleteRows(const TableRef& table, const std::string& where) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(DeleteFromTable(fs, table, where, findings));
  });
}

std::string Alter(const TableRef& table, const Pairs& set, const Names& unset, const Names& add,
                  const Pairs& rename, const Names& drop, const Pairs& widen,
                  const Names& drop_not_null) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(
        AlterTable(fs, table, {set, unset, add, rename, drop, widen, drop_not_null}, findings));
  });
}

std::string Compact(const TableRef& table, bool full) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(CompactTable(fs, table, full, findings));
  });
}

std::string Expire(const TableRef& table, const std::string& keep, const std::string& older_than,
                   bool orphans, bool dry_run) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::ExpireReport report = ExpireTable(
        fs, table, app::ParseExpireOptions(keep, older_than, orphans), dry_run, findings);
    return Committed(report.commit, DetailsOf(report, dry_run));
  });
}

std::string Maintain(const TableRef& table, bool all_tables, std::optional<bool> automatic,
                     const Names& release, bool dry_run) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::MaintainReport report =
        app::MaintainTables(fs, {table, all_tables, automatic, release, dry_run}, findings);
    Json json = MaintainJson(report, dry_run, {});
    json["publishing_failed"] = report.is_behind();
    return json;
  });
}

std::string Purge(const TableRef& table, const std::string& where, bool erase_untested,
                  bool dry_run) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::PurgeReport report =
        PurgeTable(fs, table, sql::SplitCondition(where),
                   {.dry_run = dry_run, .erase_untested = erase_untested}, findings);
    return Committed(report.commit, DetailsOf(report, dry_run));
  });
}

std::string PurgeAll(const std::string& warehouse, const std::string& where, bool erase_untested,
                     bool dry_run) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::WarehousePurge purge =
        app::PurgeAllTables(fs, warehouse, sql::SplitCondition(where),
                            {.dry_run = dry_run, .erase_untested = erase_untested}, findings);
    Json json = WarehousePurgeJson(purge, dry_run, findings);
    json["publishing_failed"] = purge.is_behind;
    return json;
  });
}

std::string Mask(const TableRef& table, const Pairs& masks, const Pairs& formats,
                 const Document* contract, const std::string& asset, bool dry_run) {
  const auto work = [&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::MaskReport report =
        app::MaskTable(fs, {table, masks, formats, contract, asset, dry_run}, findings);
    return Committed(report.commit, DetailsOf(report, dry_run));
  };
  return CallOnTables(work, contract);
}

std::string Tag(const TableRef& table, const std::string& name, SnapshotId snapshot) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(TagTable(fs, table, name, {.snapshot_id = snapshot}, findings),
                     {{"tag", name}});
  });
}

std::string Untag(const TableRef& table, const std::string& name) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(UntagTable(fs, table, name, findings), {{"tag", name}});
  });
}

std::string RollBack(const TableRef& table, SnapshotId snapshot,
                     const std::optional<std::string>& tag) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(RollBackTable(fs, table, {.snapshot_id = snapshot, .tag = tag}, findings));
  });
}

std::string Publish(const TableRef& table, const Pairs& options) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Committed(PublishTable(fs, table, {options.begin(), options.end()}, findings));
  });
}

std::string Repair(const TableRef& table, bool forget_inputs) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const app::RepairReport report = RepairTable(fs, table, forget_inputs, findings);
    return Committed(report.commit, DetailsOf(report, findings));
  });
}

std::string Drop(const TableRef& table, bool confirmed, bool if_exists) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics&) {
    const app::DropReport report = app::DropTable(fs, {table, confirmed, if_exists});
    Json json = ToJson(report);
    json["text"] = RenderText(report);
    return json;
  });
}

Json Transferred(const app::TransferReport& report) {
  return Committed(report.commit, DetailsOf(report));
}

std::string Rename(const TableRef& table, const std::string& to) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    return Transferred(RenameTable(fs, table, to, findings));
  });
}

std::string Copy(const TableRef& table, const std::string& to, const app::TableLayout& layout,
                 bool no_primary_key, bool no_partitions, const std::string& order_by,
                 bool deduplicate, int64_t memory_limit) {
  return CallOnTables([&](FileSystem& fs, const Cancelled& cancelled, Diagnostics& findings) {
    return Transferred(app::CopyTable(fs,
                                      {.table = table,
                                       .to = to,
                                       .layout = layout,
                                       .no_primary_key = no_primary_key,
                                       .no_partitions = no_partitions,
                                       .order_by = order_by,
                                       .deduplicate = deduplicate,
                                       .memory_limit = memory_limit,
                                       .cancelled = &cancelled},
                                      findings));
  });
}

}  // namespace

void BindTableChanges(nb::module_& module) {
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<app::TableLayout>(module, "TableLayout").def(nb::init<Names, Names, Pairs>());
  module.def("create_table", Create, any, any, any, or_none, any, any, or_none, any, any);
  module.def("write_table", Write, any, any, any, or_none, any, any, any, any, any, any, any, any,
             any);
  module.def("delete_rows", DeleteRows);
  module.def("alter_table", Alter);
  module.def("compact_table", Compact);
  module.def("expire_table", Expire);
  module.def("maintain_tables", Maintain, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("purge_table", Purge);
  module.def("purge_tables", PurgeAll);
  module.def("mask_table", Mask, any, any, any, or_none, any, any);
  module.def("tag_table", Tag, any, any, or_none);
  module.def("untag_table", Untag);
  module.def("roll_back_table", RollBack, any, or_none, or_none);
  module.def("publish_table", Publish);
  module.def("repair_table", Repair);
  module.def("drop_table", Drop);
  module.def("rename_table", Rename);
  module.def("copy_table", Copy);
}

}  // namespace lakepact::python
