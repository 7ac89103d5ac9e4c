#include "run/pass/outcome_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lakepact/diagnostic.h"
#include "support/base/json.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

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
    rule.value = value.is_string() ? value.get<std::string>() : ExactJsonText(value);
  }
  for (const Json& example : json.value("examples", Json::array())) {
    rule.examples.push_back({.source = example.at("source"), .row = example.at("row")});
  }
  return rule;
}

// Keeps only counts and booleans. A query's result may be any value from the data, and an age gives
// away a timestamp.
void DropDataValues(RuleResult& rule) {
  const bool is_count = rule.unit == "rows" || rule.unit == "percent";
  if (!is_count && rule.value != "true" && rule.value != "false") rule.value.reset();
  if (!rule.repeated_keys.empty()) rule.reason.clear();
  rule.repeated_keys.clear();
}

}  // namespace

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

Json ToRecordJson(const Outcome& outcome) {
  Outcome counts = outcome;
  std::ranges::for_each(counts.rules, DropDataValues);
  return ToJson(counts);
}

Outcome OutcomeOfJson(const Json& json) {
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
}

Outcome ParseOutcome(const std::string& text) {
  try {
    return OutcomeOfJson(ReadJson(text));
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt, "the run is committed, but its record cannot be read");
  }
}

}  // namespace lakepact::pipeline
