#include "runs.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "call.h"
#include "capsules.h"
#include "front/reports/report_html.h"
#include "front/reports/report_json.h"
#include "front/reports/report_junit.h"
#include "front/reports/report_text.h"
#include "run/all_assets.h"
#include "run/run.h"
#include "sources/stream/arrow_stream.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"
#include "support/io/credentials.h"

namespace lakepact::python {
namespace {

using app::CheckRequest;
using app::RunRequest;

// `rows` is None, or has `__arrow_c_stream__`.
RunResult Execute(const Document& contract, RunRequest request, nb::handle rows, bool is_in_memory,
                  bool commit) {
  CallingThread caller;
  source::ArrowStream stream{.is_in_memory = is_in_memory};
  if (!rows.is_none()) {
    stream.batches = ReadOn(caller, ImportStream(rows));
    request.check.stream = &stream;
  }
  RunResult result{.contract = contract};
  const auto work = [&](const Cancelled& cancelled) {
    request.check.cancelled = &cancelled;
    FileSystem& fs = cloud::Storage();
    result.reports = commit
                         ? std::vector{app::Run(fs, contract, request, result.findings)}
                         : app::CheckAssets(fs, contract, request.check, result.findings).reports;
  };
  Call(contract, result.findings, work, stream.batches ? &caller : nullptr);
  return result;
}

template <decltype(&pipeline::RenderJson) kRender>
std::string Render(const RunResult& result) {
  return kRender(result.reports, result.findings, result.contract);
}

// One for each asset.
std::vector<std::string> RenderTexts(const RunResult& result) {
  std::vector<std::string> texts;
  texts.reserve(result.reports.size());
  for (const pipeline::Report& report : result.reports) {
    texts.push_back(RenderText(report, result.reports.size() > 1));
  }
  return texts;
}

}  // namespace

void BindRuns(nb::module_& module) {
  nb::class_<app::TextFlags>(module, "TextFlags")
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
      .def_rw("replay", &RunRequest::replay);
  nb::class_<RunResult>(module, "RunResult")
      .def("json", Render<pipeline::RenderJson>)
      .def("html", Render<pipeline::RenderHtml>)
      .def("junit", Render<pipeline::RenderJunit>)
      .def("texts", RenderTexts)
      .def("publishing_failed",
           [](const RunResult& result) { return result.reports.at(0).publishing_failed; });
  module.def("execute", Execute, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("parse_byte_size", [](const std::string& text) { return ParseByteSize(text); });
  module.def("refuse_credentials", [](const std::string& text) { io::RefuseCredentialsIn(text); });
}

}  // namespace lakepact::python
