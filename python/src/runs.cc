#include "runs.h"

#include <arrow/record_batch.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "call.h"
#include "front/reports/failed_rows_file.h"
#include "front/reports/report_html.h"
#include "front/reports/report_json.h"
#include "front/reports/report_junit.h"
#include "front/reports/report_text.h"
#include "front/reports/report_words.h"
#include "input_rows.h"
#include "rows.h"
#include "run/all_assets.h"
#include "run/notify/notifier.h"
#include "run/pass/failed_rows.h"
#include "run/run.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"
#include "support/columnar/status.h"
#include "support/io/credentials.h"

namespace lakepact::python {
namespace {

using app::CheckRequest;
using app::RunRequest;

std::vector<pipeline::Report> ReportsOf(const Document& contract, const RunRequest& request,
                                        bool commit, const std::string& failed_rows_file,
                                        Diagnostics& findings) {
  FileSystem& fs = cloud::Storage();
  if (!failed_rows_file.empty()) {
    return app::CheckToFile(fs, contract, request.check, failed_rows_file, findings).reports;
  }
  if (request.check.all_assets) {
    return app::ForAllAssets(fs, contract, request, commit, findings).reports;
  }
  if (commit) return {app::Run(fs, contract, request, findings)};
  return app::CheckAssets(fs, contract, request.check, findings).reports;
}

RunResult Execute(const Document& contract, RunRequest request, nb::handle rows, bool is_in_memory,
                  bool commit, const std::string& failed_rows_file) {
  InputRows input(rows, is_in_memory);
  request.check.stream = input.stream();
  RunResult result{.contract = contract};
  const auto work = [&](const Cancelled& cancelled) {
    request.check.cancelled = &cancelled;
    result.reports = ReportsOf(contract, request, commit, failed_rows_file, result.findings);
  };
  Call(contract, result.findings, work, input.caller());
  return result;
}

template <decltype(&pipeline::RenderJson) kRender>
std::string Render(const RunResult& result) {
  return kRender(result.reports, result.findings, result.contract);
}

// For each asset, what the JSON report lacks: the words of the text report.
std::string RenderWords(const RunResult& result) {
  Json assets = Json::array();
  for (const pipeline::Report& report : result.reports) {
    Json details = Json::array();
    for (const pipeline::RuleResult& rule : report.outcome.rules) details.push_back(Detail(rule));
    assets.push_back({{"text", RenderText(report, result.reports.size() > 1)},
                      {"result", pipeline::Result(report)},
                      {"cost", pipeline::Cost(report)},
                      {"details", details},
                      {"publishing_failed", report.publishing_failed}});
  }
  return JsonText(assets);
}

std::optional<Rows> FailedRowsOf(const RunResult& result, size_t asset) {
  const auto failed = result.reports.at(asset).failed_rows;
  if (!failed) return std::nullopt;
  const auto produce = [failed](const Cancelled& cancelled, const Rows::Consumer& consume) {
    const auto reader = pipeline::FailedRows::Read(failed);
    while (auto batch = columnar::Unwrap(reader->Next())) {
      if (cancelled) ThrowCancelled();
      if (!consume(std::move(batch))) return;
    }
  };
  return Rows{pipeline::FailedRows::Read(failed)->schema(), produce};
}

}  // namespace

void BindRuns(nb::module_& module) {
  nb::class_<app::TextFlags>(module, "TextFlags")
      .def(nb::init<>())
      .def_rw("encoding", &app::TextFlags::encoding)
      .def_rw("delimiter", &app::TextFlags::delimiter)
      .def_rw("quote", &app::TextFlags::quote)
      .def_rw("comment", &app::TextFlags::comment)
      .def_rw("header_row", &app::TextFlags::header_row)
      .def_rw("skip_rows", &app::TextFlags::skip_rows)
      .def_rw("keep_empty_rows", &app::TextFlags::keep_empty_rows)
      .def_rw("skip_empty_rows", &app::TextFlags::skip_empty_rows)
      .def_rw("sheet", &app::TextFlags::sheet)
      .def_rw("member", &app::TextFlags::member)
      .def_rw("decimal", &app::TextFlags::decimal)
      .def_rw("date_format", &app::TextFlags::date_format)
      .def_rw("null_values", &app::TextFlags::null_values)
      .def_rw("number_units", &app::TextFlags::number_units)
      .def_rw("ledger_signs", &app::TextFlags::ledger_signs)
      .def_rw("rounding", &app::TextFlags::rounding);
  nb::class_<CheckRequest>(module, "CheckRequest")
      .def_rw("asset", &CheckRequest::asset)
      .def_rw("all_assets", &CheckRequest::all_assets)
      .def_rw("stored_table", &CheckRequest::stored_table)
      .def_rw("keeps_failed_rows", &CheckRequest::keeps_failed_rows)
      .def_rw("variables", &CheckRequest::variables)
      .def_rw("sources", &CheckRequest::sources)
      .def_rw("source_format", &CheckRequest::source_format)
      .def_rw("text", &CheckRequest::text)
      .def_rw("server", &CheckRequest::server)
      .def_rw("warehouse", &CheckRequest::warehouse)
      .def_rw("masks", &CheckRequest::masks)
      .def_rw("op_column", &CheckRequest::op_column)
      .def_rw("order_by", &CheckRequest::order_by)
      .def_rw("skip_rules", &CheckRequest::skip_rules)
      .def_rw("memory_limit", &CheckRequest::memory_limit);
  nb::class_<RunRequest>(module, "RunRequest")
      .def(nb::init<>())
      .def_rw("check", &RunRequest::check)
      .def_rw("table", &RunRequest::table)
      .def_rw("strategy", &RunRequest::strategy)
      .def_rw("target_format", &RunRequest::target_format)
      .def_rw("options", &RunRequest::options)
      .def_rw("partition", &RunRequest::partition)
      .def_rw("max_quarantined", &RunRequest::max_quarantined)
      .def_rw("allow_empty", &RunRequest::allow_empty)
      .def_rw("allow_shrink", &RunRequest::allow_shrink)
      .def_rw("file_order", &RunRequest::file_order)
      .def_rw("run_id", &RunRequest::run_id)
      .def_rw("load_mode", &RunRequest::load_mode)
      .def_rw("metrics_file", &RunRequest::metrics_file)
      .def_rw("dry_run", &RunRequest::dry_run)
      .def_rw("replay", &RunRequest::replay);
  nb::class_<RunResult>(module, "RunResult")
      .def("json", Render<pipeline::RenderJson>)
      .def("html", Render<pipeline::RenderHtml>)
      .def("junit", Render<pipeline::RenderJunit>)
      .def("words", RenderWords)
      .def("failed_rows", FailedRowsOf);
  module.def("execute", Execute, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("tell_of_unread_contract", [](const std::string& path, const std::string& code) {
    Call([&](const Cancelled&) { notify::TellOfUnreadContract(path, Error(Code{code}, "")); });
  });
  module.def("parse_byte_size", [](const std::string& text) { return ParseByteSize(text); });
  module.def("refuse_credentials", [](const std::string& text) { io::RefuseCredentialsIn(text); });
}

}  // namespace lakepact::python
