#include "check/rules/service_levels.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "check/rules/wording.h"
#include "contract/odcs/odcs.h"
#include "contract/resolver.h"
#include "sources/misspelling.h"
#include "support/base/text.h"

namespace lakepact::rules {
namespace {

using contract::Operator;
using contract::ServiceLevel;
using contract::TypeKind;
using sql::QuoteIdentifier;

constexpr std::string_view kNoLength = "its value and unit give no length of time";

// For a level that promises something other than a property of the rows.
Rule Skip(std::string reason) { return {.test = Skipped{std::move(reason), /*excused=*/true}}; }

Rule CannotRun(std::string reason) { return {.test = Skipped{std::move(reason)}}; }

Rule NoColumn(std::string_view name) {
  return name.empty() ? Skip("it names no field to measure")
                      : CannotRun(fmt::format("\"{}\" is not a column of the contract", name));
}

// A level may speak of a table that another contract describes.
bool IsOfOtherContract(std::string_view table, const contract::Contract& contract) {
  return std::ranges::none_of(contract.assets, [&](const contract::Asset& asset) {
    return source::IsMisspelling(table, asset.name) ||
           source::IsMisspelling(table, asset.stored_name());
  });
}

std::string_view ElementsOf(const ServiceLevel& level, const contract::Contract& contract) {
  if (!level.element.empty()) return level.element;
  const auto usual =
      std::ranges::find(contract.carried, "slaDefaultElement", &contract::CustomProperty::name);
  return usual == contract.carried.end() ? std::string_view() : usual->value.text();
}

bool YieldsToLatency(const ServiceLevel& level, const contract::Contract& contract) {
  return level.kind == ServiceLevel::Kind::kFrequency &&
         std::ranges::contains(contract.service_levels, ServiceLevel::Kind::kLatency,
                               &ServiceLevel::kind);
}

// Empty if the level can be measured on rows.
std::string_view Obstacle(const ServiceLevel& level, const contract::Contract& contract) {
  if (YieldsToLatency(level, contract))
    return "the contract's latency says how old the newest row may be";
  // A value with digits is meant as a length of time, and one such as "daily" is prose.
  if (!level.milliseconds && level.value.text().find_first_of("0123456789") == std::string::npos) {
    return kNoLength;
  }
  if (ElementsOf(level, contract).empty()) return "it has no element, such as orders.created_at";
  return "";
}

// Finds a misspelt keyword, which would make the level count as prose and go unchecked. Empty if
// there is none.
std::string FindSlip(const ServiceLevel& level) {
  const auto describe = [](std::string_view written, std::string_view meant) {
    return fmt::format("\"{}\" is unknown; did you mean \"{}\"?", written, meant);
  };
  if (level.kind == ServiceLevel::Kind::kOther) {
    for (const std::string_view known : {"latency", "freshness", "frequency", "retention"}) {
      if (source::IsMisspelling(level.property, known)) return describe(level.property, known);
    }
    return "";
  }
  for (const contract::CustomProperty& key : level.carried) {
    if (level.element.empty() && source::IsMisspelling(key.name, "element")) {
      return describe(key.name, "element");
    }
  }
  return "";
}

bool HasColumn(const contract::Asset& asset, std::string_view name) {
  return std::ranges::contains(asset.fields, name, &contract::Field::name) ||
         std::ranges::contains(asset.fields, name, &contract::Field::stored_name);
}

// As `Freshness::column`. Nullopt if the element is another asset's.
std::optional<std::vector<std::string>> ColumnOfElement(const std::string& element,
                                                        const contract::Contract& contract,
                                                        const contract::Asset& asset) {
  std::vector<std::string> names;
  if (element.empty()) return names;
  contract::Resolver resolver(contract);
  const auto reference = contract::odcs::ParseReference({element});
  const contract::Target target = resolver.Resolve(reference, asset);
  if (target.path.empty() || target.path.size() != reference.path.size()) {
    const contract::Asset* const whole = resolver.FindAsset(element);
    return whole != nullptr && whole->name == asset.name ? std::optional(names) : std::nullopt;
  }
  if (target.asset != nullptr && target.asset->name != asset.name) return std::nullopt;
  names.reserve(target.path.size());
  for (const contract::Field* field : target.path) names.push_back(field->stored_name());
  return names;
}

}  // namespace

std::vector<Freshness> ListFreshness(const contract::Contract& contract,
                                     const contract::Asset& asset) {
  std::vector<Freshness> promises;
  for (const ServiceLevel& level : contract.service_levels) {
    const bool is_freshness =
        level.kind == ServiceLevel::Kind::kLatency || level.kind == ServiceLevel::Kind::kFrequency;
    if (!is_freshness || !level.milliseconds || YieldsToLatency(level, contract)) continue;
    for (const std::string_view element : Split(ElementsOf(level, contract), ',')) {
      if (auto column = ColumnOfElement(std::string(Trim(element)), contract, asset))
        promises.push_back({"sla:" + level.property, *std::move(column), *level.milliseconds});
    }
  }
  const contract::ServiceLevels& levels = asset.execution.service_levels;
  if (!levels.freshness_seconds) return promises;
  promises.push_back({.rule = "sla:freshness", .limit_ms = *levels.freshness_seconds * 1000});
  for (const contract::Field& field : asset.fields) {
    if (EqualsIgnoreAsciiCase(field.stored_name(), levels.freshness_field))
      promises.back().column = {field.stored_name()};
  }
  return promises;
}

std::string LengthOfTime(double seconds) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"day", 86400}, {"hour", 3600}, {"minute", 60}};
  const auto spell = [](double count, std::string_view unit) {
    return fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
  };
  for (const auto& [unit, length] : kUnits) {
    if (std::fmod(seconds, length) == 0) return spell(seconds / length, unit);
  }
  return spell(seconds, "second");
}

std::vector<Rule> ServiceLevelBinder::Bind(const ServiceLevel& level,
                                           const std::string& name) const {
  if (std::string slip = FindSlip(level); !slip.empty()) {
    return {{.name = name, .test = Skipped{std::move(slip)}}};
  }
  if (level.kind == ServiceLevel::Kind::kOther) return {};
  std::vector<Rule> rules;
  const std::string_view obstacle = Obstacle(level, contract_);
  for (const std::string_view each : Split(ElementsOf(level, contract_), ',')) {
    const std::string element(Trim(each));
    contract::Resolver resolver(contract_);
    const auto reference = contract::odcs::ParseReference({element});
    const contract::Target target = resolver.Resolve(reference, asset_);
    const bool is_found = !target.path.empty() && target.path.size() == reference.path.size();
    const auto has_it = [&](const contract::Asset& other) { return HasColumn(other, element); };
    if (target.asset != nullptr && target.asset->name != asset_.name) continue;
    if (!is_found && std::ranges::any_of(contract_.assets, has_it)) continue;
    if (!obstacle.empty()) {
      rules.push_back(Skip(std::string(obstacle)));
    } else if (!is_found && resolver.FindAsset(element) != nullptr) {
      rules.push_back(Skip("its element is a whole table, not a column"));
    } else if (target.asset == nullptr && IsOfOtherContract(reference.asset, contract_)) {
      rules.push_back(Skip(fmt::format("\"{}\" is not a column of the contract", element)));
    } else if (!is_found) {
      rules.push_back(NoColumn(element));
    } else if (!level.milliseconds) {
      rules.push_back(CannotRun(std::string(kNoLength)));
    } else {
      rules.push_back(Age(target.path, level.kind == ServiceLevel::Kind::kRetention ? "min" : "max",
                          static_cast<double>(*level.milliseconds) / 1000,
                          /*accepted_rows_only=*/false));
    }
    rules.back().name = name;
  }
  return rules;
}

Rule ServiceLevelBinder::BindNative(std::string_view objective) const {
  const contract::ServiceLevels& levels = asset_.execution.service_levels;
  if (objective == "freshness" && levels.freshness_seconds) {
    const cast::FieldRef* const column = FindColumn(levels.freshness_field);
    if (column == nullptr) return NoColumn(levels.freshness_field);
    return Age({&column->field()}, "max", static_cast<double>(*levels.freshness_seconds),
               /*accepted_rows_only=*/true);
  }
  if (objective == "availability" && levels.availability) return Availability();
  if (objective == "completeness") return Skip("write it as a null_ratio among the dataset rules");
  Rule rule{.test = RowCountTest{}};
  for (const auto& [op, rows] : {std::pair(Operator::kGreaterOrEqual, levels.min_rows),
                                 std::pair(Operator::kLessOrEqual, levels.max_rows)}) {
    if (rows && objective == "row_count") rule.thresholds.push_back({op, {std::to_string(*rows)}});
  }
  rule.asks = "the number of rows must be " + InWords(rule.thresholds);
  return rule.thresholds.empty() ? Skip("it has no threshold") : rule;
}

Rule ServiceLevelBinder::Availability() const {
  const contract::ServiceLevels& levels = asset_.execution.service_levels;
  const cast::FieldRef* const column = FindColumn(levels.availability_field);
  if (column == nullptr) return NoColumn(levels.availability_field);
  if (auto hidden = masked_.Hides(*column, Need::kNulls)) return {.test = *std::move(hidden)};
  // Both sides are rounded alike, so that 999 rows in 1000 meet 99.9%.
  QueryTest test = sql_().Measure(
      fmt::format("round(100 * count({}) / nullif(count(*), 0), 9)", QuoteIdentifier(column->name)),
      /*confidential=*/false, /*accepted_rows_only=*/true);
  test.unit = "percent";
  const std::string least = fmt::format("{:.11g}", 100 * levels.availability.value_or(0));
  return {
      .test = std::move(test),
      .thresholds = {{Operator::kGreaterOrEqual, {least}}},
      .asks = fmt::format("{} must have a value in at least {}% of the rows", column->name, least)};
}

Rule ServiceLevelBinder::Age(const std::vector<const contract::Field*>& path,
                             std::string_view extreme, double seconds,
                             bool accepted_rows_only) const {
  std::string column;
  for (const contract::Field* field : path) {
    const TypeKind kind = field->type.kind;
    const bool holds_moments =
        field != path.back()
            ? kind == TypeKind::kObject
            : kind == TypeKind::kTimestamp || kind == TypeKind::kDate || kind == TypeKind::kString;
    if (!holds_moments)
      return CannotRun(fmt::format("\"{}\" is no date or timestamp", field->name));
    column += (column.empty() ? "" : ".") + QuoteIdentifier(field->stored_name());
  }
  const cast::FieldRef* const top = FindColumn(path.front()->stored_name());
  if (top == nullptr) return NoColumn(path.front()->name);
  if (auto hidden = masked_.Hides(*top, Need::kValues)) return {.test = *std::move(hidden)};
  if (path.back()->type.kind == TypeKind::kString) {
    column = fmt::format("TRY_CAST({} AS TIMESTAMPTZ)", column);
  }
  QueryTest test =
      sql_().Measure(fmt::format("floor(epoch(now()) - epoch({}({})))::BIGINT", extreme, column),
                     top->IsConfidential(), accepted_rows_only);
  test.unit = "seconds";
  return {.test = std::move(test),
          .thresholds = {{Operator::kLessOrEqual, {fmt::format("{}", seconds)}}},
          .asks = fmt::format("the {} {} must be at most {} old",
                              extreme == "min" ? "oldest" : "newest", path.back()->stored_name(),
                              LengthOfTime(seconds))};
}

const cast::FieldRef* ServiceLevelBinder::FindColumn(std::string_view name) const {
  const auto found = std::ranges::find_if(source_.fields(), [&](const cast::FieldRef& field) {
    return EqualsIgnoreAsciiCase(field.name, name);
  });
  return found == source_.fields().end() ? nullptr : &*found;
}

}  // namespace lakepact::rules
