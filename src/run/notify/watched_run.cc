#include "run/notify/watched_run.h"

#include <fmt/format.h>
#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "run/notify/run_facts.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::notify {
namespace {

// Of version 7, which OpenLineage recommends because such ids sort by time.
std::string AttemptId(int64_t time_ms) {
  return fmt::format("{:08x}-{:04x}-7{}", time_ms >> 16, time_ms & 0xFFFF, NewUuid().substr(15));
}

// A name that could not be opened may be an address with a password or a signature.
std::string BareFileName(std::string_view name) {
  name = io::BaseName(name.substr(0, name.find_first_of("?#;")));
  return std::string(name.substr(name.rfind('@') + 1));
}

bool HasMaskWithin(const contract::Field& field) {
  return field.mask != contract::Mask::kNone ||
         std::ranges::any_of(field.type.children, HasMaskWithin);
}

// As the source spells it. Nullopt if no input has it.
std::optional<std::string> SpellingInSource(const std::vector<source::Input>& inputs,
                                            const std::string& column) {
  for (const source::Input& input : inputs) {
    if (!input.columns_known) continue;
    if (const auto index = source::FindColumn(input.columns, column)) return input.columns[*index];
  }
  if (std::ranges::all_of(inputs, &source::Input::columns_known)) return std::nullopt;
  return column;
}

using LinkDatasets = std::map<std::string, Dataset>;

LinkDatasets DatasetsOfLinks(const app::Plan& plan) {
  LinkDatasets datasets;
  for (const contract::Link& link : plan.asset.execution.links) {
    Diagnostics said_by_the_run;
    const auto choice = app::ChoosePlace(link.place, plan.document.name, said_by_the_run);
    if (!choice) continue;
    for (Dataset& dataset : DatasetsOf(*choice, plan.request.check.warehouse, link.name))
      datasets[AsciiLower(link.name)] = std::move(dataset);
  }
  return datasets;
}

std::vector<ColumnSource> SourcesOfColumn(const pipeline::Job& job, const contract::Field& field,
                                          const std::vector<Dataset>& inputs,
                                          const LinkDatasets& links) {
  const pipeline::ColumnLineage lineage = job.LineageOf(field);
  const std::string_view how = lineage.is_aggregated  ? "AGGREGATION"
                               : lineage.is_rewritten ? "TRANSFORMATION"
                                                      : "IDENTITY";
  std::vector<ColumnSource> sources;
  const auto add = [&](const std::string& name, std::string_view way) {
    const std::optional<std::string> column = SpellingInSource(job.source().inputs(), name);
    if (!column) return;
    for (const Dataset& input : inputs) sources.push_back({input, *column, way});
  };
  for (const std::string& name : lineage.columns) add(name, how);
  for (const std::string& name : lineage.join_keys) add(name, "JOIN");
  for (const auto& [link, column] : lineage.link_columns) {
    if (const auto found = links.find(link); found != links.end())
      sources.push_back({found->second, column, how});
  }
  return sources;
}

// Nobody has typed these paths, so only the deepest folder that holds them all is named. There is
// one for each disk or bucket.
std::vector<std::string> FoldersOf(const std::vector<source::Input>& inputs) {
  std::map<std::string, std::string> by_store;
  for (const source::Input& input : inputs) {
    const std::string& path = input.location;
    std::string& folder =
        by_store.try_emplace(DatasetAt(path).space, io::Parent(path)).first->second;
    while (folder.size() > 1 && !path.starts_with(folder + "/"))
      folder.resize(io::Parent(folder).size());
  }
  return {std::from_range, std::views::values(by_store)};
}

std::vector<Dataset> ChosenDatasets(const RunFacts& run) {
  return DatasetsOf(run.plan->choice, run.plan->request.check.warehouse, JobName(run));
}

}  // namespace

std::string JobName(const RunFacts& run) {
  std::string name = run.report.contract.empty() ? run.contract_file : run.report.contract;
  for (const std::string& part : {run.report.asset, run.requested_table}) {
    if (!part.empty()) name += "." + part;
  }
  return name;
}

WatchedRun::WatchedRun(const Document& contract, const app::RunRequest& request,
                       const pipeline::Report& report) {
  if (request.dry_run) return;
  Guard([&] {
    if (request.notifier == nullptr) own_ = std::make_unique<Notifier>();
    notifier_ = own_ ? own_.get() : request.notifier;
    if (!notifier_->is_on()) return;
    facts_ = std::make_unique<RunFacts>(report, BareFileName(contract.name), request.table,
                                        AttemptId(report.started_ms));
  });
}

WatchedRun::~WatchedRun() = default;

void WatchedRun::Planned(const app::Plan& plan) {
  if (facts_) facts_->plan = &plan;
}

void WatchedRun::Start(const source::Source& source) {
  if (!facts_ || !notifier_->sends_lineage()) return;
  Guard([&] {
    RunFacts& run = *facts_;
    run.input_files = std::ranges::count_if(source.inputs(), std::identity(), &source::Input::size);
    if (const std::optional<source::TableVersion> table = source.table_version()) {
      run.inputs = {DatasetAt(table->location)};
      run.input_snapshot = table->snapshot_id;
    } else if (run.plan->mode == app::LoadMode::kReplay && run.plan->choice.locations.empty()) {
      run.inputs = DatasetsOf({.locations = FoldersOf(source.inputs())}, "", "");
    } else {
      run.inputs = ChosenDatasets(run);
    }
    if (!std::exchange(run.has_started, true)) notifier_->Started(run);
  });
}

void WatchedRun::Describe(const pipeline::Job& job, const pipeline::FilledColumns& filled) {
  if (!facts_ || !notifier_->sends_lineage()) return;
  Guard([&] {
    RunFacts& run = *facts_;
    const LinkDatasets links = DatasetsOfLinks(*run.plan);
    run.links.clear();
    for (const auto& [name, dataset] : links) {
      if (!std::ranges::contains(run.inputs, dataset) && !std::ranges::contains(run.links, dataset))
        run.links.push_back(dataset);
    }
    run.columns.clear();
    for (const contract::Field& field : job.asset().fields) {
      run.columns.push_back({contract::ToStoredField(field), HasMaskWithin(field)});
      // The header of an input that was refused may be a row of data.
      if (run.report.passed)
        run.columns.back().sources = SourcesOfColumn(job, field, run.inputs, links);
    }
    for (const pipeline::AddedColumn& added : filled.added)
      run.columns.push_back({contract::ToStoredField(added.field)});
    for (const contract::Field& field : filled.version_fields)
      run.columns.push_back({contract::ToStoredField(field)});
  });
}

void WatchedRun::End(Diagnostics& findings) {
  if (facts_) {
    RunFacts& run = *facts_;
    const auto note = [&](const Diagnostic& finding) {
      if (finding.severity == Severity::kError &&
          !std::ranges::contains(run.errors, finding.code.name))
        run.errors.emplace_back(finding.code.name);
    };
    if (run.report.failure) note(*run.report.failure);
    std::ranges::for_each(findings.all(), note);
    const bool has_looked = run.plan != nullptr && (run.report.idle || run.report.passed);
    if (has_looked && !run.has_started) Guard([&] { run.inputs = ChosenDatasets(run); });
    Guard([&] { notifier_->Ended(run); });
  }
  if (notifier_ != nullptr)
    Guard([&] { own_ ? notifier_->Finish(findings) : notifier_->Collect(findings); });
  if (!has_failed_) return;
  findings.Add({.code = codes::kNotDelivered,
                .severity = Severity::kWarning,
                .message = "the run's events or its webhook's message could not be made in full"});
}

void WatchedRun::Guard(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception&) {
    has_failed_ = true;
  }
}

void TellOfUnreadContract(const std::string& path, const Error& error) {
  const pipeline::Report report{.failure = error.diagnostic(), .started_ms = NowMillis()};
  const Document contract{.name = path};
  const app::RunRequest request;
  Diagnostics findings;
  WatchedRun(contract, request, report).End(findings);
}

}  // namespace lakepact::notify
