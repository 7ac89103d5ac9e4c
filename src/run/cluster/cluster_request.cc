#include "run/cluster/cluster_request.h"

#include <utility>

#include "contract/variables.h"
#include "schemas/table/table_ref.h"
#include "support/base/wire.h"
#include "support/io/path.h"

namespace lakepact::distributed {

LAKEPACT_WIRE(app::TextFlags, encoding, delimiter, quote, comment, header_row, skip_rows,
              keep_empty_rows, skip_empty_rows, doubts_empty_rows, sheet, member, decimal,
              date_format, null_values, number_units, ledger_signs, rounding);
LAKEPACT_WIRE(app::CheckRequest, asset, all_assets, loaded, masked_elsewhere, variables, sources,
              source_format, text, server, stored_table, stream, warehouse, masks, op_column,
              order_by, skip_rules, keeps_failed_rows, memory_limit, progress, cancelled);
LAKEPACT_WIRE(app::RunRequest, check, table, strategy, target_format, options, partition,
              max_quarantined, allow_empty, allow_shrink, file_order, run_id, load_mode, replay,
              dry_run, metrics_file, following, notifier, on_finish);
LAKEPACT_WIRE(app::SliceTraits, text, op_column, without_operations, reads_table,
              had_decimal_commas, masks, vacated_partitions, rows_of_whole);

}  // namespace lakepact::distributed

namespace lakepact::app {
namespace {

struct Shipped {
  /// Of the contract.
  std::string name;
  std::string text;
  RunRequest request;
  bool writes = false;
  SliceTraits traits;
};
LAKEPACT_WIRE(Shipped, name, text, request, writes, traits);

// Executors read only other assets by these, which `ASSET=PATH` or a pattern names.
std::string FromAnyFolder(const std::string& source) {
  const size_t equals = source.find('=');
  const bool has_label = equals != std::string::npos && source.find('/') > equals;
  const std::string label = has_label ? source.substr(0, equals + 1) : "";
  const std::string_view path = std::string_view(source).substr(label.size());
  if (path.starts_with('/') || path.starts_with("file:") || path.starts_with(kTableScheme) ||
      !io::RemoteScheme(path).empty()) {
    return source;
  }
  return label + io::Join(contract::EscapeGlob(io::Absolute(".")), path);
}

// Nullopt if there is an error in `findings`.
std::optional<Plan> PlanShipped(FileSystem& fs, const Shipped& shipped, Diagnostics& findings) {
  pipeline::Report report;
  return MakePlan(fs, {.name = shipped.name, .text = shipped.text}, shipped.request, shipped.writes,
                  report, findings);
}

void StopAtError(const Diagnostics& findings) {
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity != Severity::kError) continue;
    throw Error(finding.code, "on an executor: " + finding.message, finding.hint);
  }
}

}  // namespace

std::string ShipRequest(const Plan& plan, const SliceTraits& traits) {
  RunRequest request = plan.given;
  CheckRequest& check = request.check;
  for (std::string& source : check.sources) source = FromAnyFolder(source);
  // Whether any source is given decides where other assets are looked for.
  if (check.stream != nullptr) check.sources.emplace_back("/");
  check.warehouse = io::Absolute(Locate({.name = "any", .warehouse = check.warehouse}).warehouse);
  return Encode(Shipped{io::Absolute(plan.document.name), plan.document.text, std::move(request),
                        plan.writes, traits});
}

void BindShipped(FileSystem& fs, std::string_view request, source::Source& rows,
                 const pipeline::ShareOptions& share,
                 const std::function<void(const BoundJob&)>& use) {
  const auto shipped = Decode<Shipped>(request);
  Diagnostics findings;
  if (const std::optional<Plan> plan = PlanShipped(fs, shipped, findings)) {
    const BoundJob bound(fs, *plan, rows, shipped.traits, findings, share);
    if (!findings.has_errors()) use(bound);
  }
  StopAtError(findings);
}

void SurveyShipped(FileSystem& fs, std::string_view request, source::Source& rows,
                   const std::function<void(const transform::Survey&)>& use) {
  auto shipped = Decode<Shipped>(request);
  // Without columns, no step is bound, so a rule that is to be skipped may not be found.
  shipped.request.check.skip_rules.clear();
  bool has_surveyed = false;
  const auto survey = [&](const transform::Survey& own) {
    use(own);
    has_surveyed = true;
    return std::vector<transform::Evidence>();
  };
  Diagnostics findings;
  if (const std::optional<Plan> plan = PlanShipped(fs, shipped, findings)) {
    const BoundJob bound(fs, *plan, rows, shipped.traits, findings,
                         {.survey = survey, .skips_headers = true});
  }
  if (!has_surveyed) StopAtError(findings);
}

}  // namespace lakepact::app
