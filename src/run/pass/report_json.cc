#include "run/pass/report_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ValueToJson(const std::optional<std::string>& value) {
  if (!value) return nullptr;
  if (*value == "true" || *value == "false") return *value == "true";
  if (const auto integer = ParseInt64(*value)) return *integer;
  if (const auto number = Number::Parse(*value)) return number->ToDouble();
  return *value;
}

Json ToJson(const RuleResult& rule) {
  Json json = {
      {"name", rule.name}, {"status", StatusName(rule.status)}, {"value", ValueToJson(rule.value)}};
  if (!rule.unit.empty()) json["unit"] = rule.unit;
  if (!rule.expected.empty()) json["expected"] = rule.expected;
  if (!rule.asks.empty()) json["asks"] = rule.asks;
  if (!rule.reason.empty()) json["reason"] = rule.reason;
  if (rule.quarantines) json["quarantines"] = true;
  for (const RowLocation& example : rule.examples) {
    json["examples"].push_back({{"source", example.source}, {"row", example.row}});
  }
  if (!rule.repeated_keys.empty()) json["repeated_keys"] = rule.repeated_keys;
  return json;
}

RuleResult RuleFromJson(const Json& json) {
  const auto status =
      std::ranges::find(kStatuses, json.at("status").get<std::string>(), StatusName);
  RuleResult rule{.name = json.at("name"),
                  .status = status == kStatuses.end() ? Status::kSkipped : *status,
                  .unit = json.value("unit", ""),
                  .expected = json.value("expected", ""),
                  .asks = json.value("asks", ""),
                  .reason = json.value("reason", ""),
                  .quarantines = json.value("quarantines", false),
                  .repeated_keys = json.value("repeated_keys", decltype(rule.repeated_keys)())};
  if (const Json& value = json.at("value"); !value.is_null()) {
    rule.value = value.is_string() ? value.get<std::string>() : value.dump();
  }
  for (const Json& example : json.value("examples", Json::array())) {
    rule.examples.push_back({.source = example.at("source"), .row = example.at("row")});
  }
  return rule;
}

Json ToJson(const Outcome& outcome) {
  Json json = {{"rows_read", outcome.rows_read},
               {"rows_accepted", outcome.rows_accepted},
               {"rows_quarantined", outcome.rows_quarantined},
               {"rows_removed", outcome.rows_removed},
               {"rows_added", outcome.rows_added},
               {"masks", Json::array()},
               {"rules", Json::array()}};
  for (const AppliedMask& mask : outcome.masks) {
    json["masks"].push_back({{"column", mask.column}, {"strategy", mask.strategy}});
  }
  for (const RuleResult& rule : outcome.rules) json["rules"].push_back(ToJson(rule));
  return json;
}

// A query may give any value of the data, and an age tells a timestamp.
void DropDataValues(RuleResult& rule) {
  const bool is_count = rule.unit == "rows" || rule.unit == "percent";
  if (!is_count && rule.value != "true" && rule.value != "false") rule.value.reset();
  if (!rule.repeated_keys.empty()) rule.reason.clear();
  rule.repeated_keys.clear();
}

// A file name need not be UTF-8.
std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json ToJson(const Report& report) {
  Json json = {{"contract", OrNull(report.contract)},
               {"contract_version", OrNull(report.contract_version)},
               {"asset", OrNull(report.asset)},
               {"passed", report.passed},
               {"run_id", OrNull(report.run_id)},
               {"table", OrNull(report.table)},
               {"committed", report.committed},
               {"already_committed", report.already_committed},
               {"published", report.published},
               {"snapshot_id", OrNull(report.snapshot_id)},
               {"iceberg_metadata", OrNull(report.iceberg_metadata)},
               {"quarantine_iceberg_metadata", OrNull(report.quarantine_iceberg_metadata)}};
  if (!report.files.empty()) json["files"] = report.files;
  if (!report.quarantine.empty()) json["quarantine"] = report.quarantine;
  if (!report.partitions.empty()) json["partitions"] = pipeline::ToJson(report.partitions);
  json["rows_superseded"] = report.rows_superseded;
  json.update(ToJson(report.outcome));
  return json;
}

Json Combined(std::span<const Report> reports) {
  Json assets = Json::array();
  for (const Report& report : reports) assets.push_back(ToJson(report));
  Json json = {{"passed", std::ranges::all_of(reports, &Report::passed)}};
  for (const char* const key : {"rows_read", "rows_accepted", "rows_quarantined", "rows_removed",
                                "rows_added", "rows_superseded"}) {
    int64_t sum = 0;
    for (const Json& asset : assets) sum += asset[key].get<int64_t>();
    json[key] = sum;
  }
  json["assets"] = std::move(assets);
  return json;
}

}  // namespace

Json ToJson(const std::vector<ReplacedPartition>& partitions) {
  Json json = Json::array();
  for (const ReplacedPartition& partition : partitions) {
    json.push_back({{"partition", OrNull(partition.name)},
                    {"rows_before", partition.rows_before},
                    {"rows_after", partition.rows_after},
                    {"rows_quarantined", partition.rows_quarantined}});
  }
  return json;
}

std::string RenderJson(std::span<const Report> reports, const Diagnostics& findings,
                       const Document& contract) {
  Json json = reports.size() == 1 ? ToJson(reports.front()) : Combined(reports);
  json["diagnostics"] = Json::array();
  for (const Diagnostic& finding : findings.all()) {
    json["diagnostics"].push_back(lakepact::RenderJson(finding, &contract));
  }
  return Dump(json, 2) + "\n";
}

std::string Serialize(const Outcome& outcome) {
  Outcome counts = outcome;
  std::ranges::for_each(counts.rules, DropDataValues);
  return Dump(ToJson(counts), -1);
}

Outcome ParseOutcome(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    Outcome outcome{.rows_read = json.at("rows_read"),
                    .rows_accepted = json.at("rows_accepted"),
                    .rows_quarantined = json.at("rows_quarantined"),
                    .rows_removed = json.value("rows_removed", int64_t{0}),
                    .rows_added = json.value("rows_added", int64_t{0})};
    for (const Json& mask : json.at("masks")) {
      outcome.masks.push_back({.column = mask.at("column"), .strategy = mask.at("strategy")});
    }
    for (const Json& rule : json.at("rules")) outcome.rules.push_back(RuleFromJson(rule));
    return outcome;
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt, "the run is committed, but its record cannot be read");
  }
}

}  // namespace lakepact::pipeline
