#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "call.h"
#include "front/tables/init.h"
#include "front/tables/masking.h"
#include "front/tables/query.h"
#include "front/tables/status.h"
#include "front/tables/table_info.h"
#include "front/tables/table_json.h"
#include "front/tables/table_plan.h"
#include "input_rows.h"
#include "lake/paimon/table/stored_masks.h"
#include "rows.h"
#include "support/base/json.h"
#include "support/cloud/storage.h"
#include "table_call.h"

namespace lakepact::python {
namespace {

Rows Query(const std::string& sql, const std::string& warehouse, std::optional<int64_t> snapshot,
           const std::optional<std::string>& tag, std::optional<int64_t> as_of_millis,
           int64_t memory_limit) {
  return Call([&](const Cancelled& cancelled) {
    const app::PreparedQuery query(cloud::Storage(), {.sql = sql,
                                                      .warehouse = warehouse,
                                                      .version = {snapshot, tag, as_of_millis},
                                                      .memory_limit = memory_limit,
                                                      .cancelled = &cancelled});
    return Rows{query.schema(), std::bind_front(&app::PreparedQuery::Run, query)};
  });
}

template <Json (*kReport)(FileSystem&, const app::TableRef&)>
std::string ReportOn(const app::TableRef& table) {
  return Call([&](const Cancelled&) { return JsonText(kReport(cloud::Storage(), table)); });
}

Json Tags(FileSystem& fs, const app::TableRef& table) {
  return TagsJson(table, ListTags(fs, table));
}

// What a notebook shows of a table. It reads one schema and one snapshot, whatever the table's
// size.
Json Outline(FileSystem& fs, const app::TableRef& table) {
  const paimon::Store store = OpenTable(fs, table);
  const paimon::TableSchema schema = store.LatestSchema().value();
  const std::optional<int64_t> snapshot = store.LatestSnapshotId();
  Json types = Json::array();
  for (const DataField& field : schema.fields) types.push_back(ToString(field.type));
  Json masks = Json::object();
  for (const auto& [path, mask] : table::MasksOf(schema)) masks[path] = mask.strategy;
  return {{"snapshot_id", snapshot ? Json(*snapshot) : Json()},
          {"primary_key", schema.primary_keys},
          {"partition_by", schema.partition_keys},
          {"types", types},
          {"masks", masks}};
}

std::string VerifyFiles(const app::TableRef& table, bool deep) {
  return CallOnTables([&](FileSystem& fs, const Cancelled&, Diagnostics& findings) {
    const publish::Verified result = VerifyTable(fs, table, deep, findings);
    return VerifiedJson(table, result, findings);
  });
}

std::string PlanScanOf(const std::string& table, const std::string& warehouse, bool relocate,
                       std::optional<int64_t> snapshot, const std::optional<std::string>& ref,
                       std::optional<int64_t> as_of_millis, const std::string& filter,
                       int64_t split_size, bool with_tasks) {
  return Call([&](const Cancelled&) {
    iceberg::ScanOptions options{.snapshot = {snapshot, ref, as_of_millis},
                                 .split_size = split_size};
    if (!filter.empty()) options.filter = iceberg::Expression::Parse(filter);
    std::string json;
    app::RenderJson(app::PlanTable(cloud::Storage(), {table, warehouse, relocate}, options),
                    with_tasks, [&](std::string_view text) { json += text; });
    return json;
  });
}

void SaveDraft(const std::string& path, const std::string& draft) {
  if (cloud::Storage().PutIfAbsent(path, draft)) return;
  throw Error(codes::kAlreadyExists, path + " already exists",
              "nothing is overwritten: choose another name, or remove it first");
}

std::pair<std::string, std::string> Draft(const std::vector<std::string>& sources, nb::handle rows,
                                          bool is_in_memory, const app::TextFlags& text,
                                          const std::string& name, const std::string& output) {
  InputRows input(rows, is_in_memory);
  Diagnostics findings;
  const auto work = [&](const Cancelled& cancelled) {
    const auto stop_if_cancelled = [&](double /*share*/) {
      if (cancelled) ThrowCancelled();
    };
    std::string draft = app::DraftContract(
        cloud::Storage(), {sources, input.stream(), name, text, output, stop_if_cancelled},
        findings);
    if (!output.empty()) SaveDraft(output, draft);
    return draft;
  };
  std::string draft = Call(work, input.caller());
  return {std::move(draft), DumpFindings(findings, nullptr)};
}

std::vector<std::string> Decrypt(std::vector<std::string> values) {
  Call([&](const Cancelled& cancelled) {
    const auto decrypt = app::NewDecrypter();
    for (std::string& value : values) {
      if (cancelled) ThrowCancelled();
      if (!value.empty()) value = decrypt(value);
    }
  });
  return values;
}

std::string Status(const std::string& warehouse, bool notifies) {
  return Call([&](const Cancelled&) {
    Diagnostics findings;
    Json report = app::WarehouseStatus(cloud::Storage(), warehouse, notifies, findings);
    report["text"] = app::WarehouseStatusText(report);
    report["diagnostics"] = ReadJson(DumpFindings(findings, nullptr));
    return JsonText(report);
  });
}

}  // namespace

void BindTables(nb::module_& module) {
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<app::TableRef>(module, "TableRef").def(nb::init<std::string, std::string>());
  module.def("query", Query, any, any, or_none, or_none, or_none, any);
  module.def("require_table", [](const app::TableRef& table) {
    return Call([&](const Cancelled&) {
      app::OpenTable(cloud::Storage(), table);
      return app::FullName(app::Locate(table));
    });
  });
  module.def("list_tables", [](const std::string& warehouse) {
    return Call([&](const Cancelled&) {
      return JsonText(app::ListWarehouse(cloud::Storage(), warehouse));
    });
  });
  module.def("warehouse_status", Status);
  module.def("describe_table", ReportOn<app::DescribeTable>);
  module.def("table_history", ReportOn<app::TableHistory>);
  module.def("table_tags", ReportOn<Tags>);
  module.def("outline_table", ReportOn<Outline>);
  module.def("verify_table", VerifyFiles);
  module.def("plan_table", PlanScanOf, any, any, any, or_none, or_none, or_none, any, any, any);
  module.def("draft_contract", Draft, any, or_none, any, any, any, any);
  module.def("decrypt", Decrypt);
}

}  // namespace lakepact::python
