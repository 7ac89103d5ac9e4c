#include "run/plan/table_freshness.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/masking/field_notes.h"
#include "check/rules/plan.h"
#include "contract/reader.h"
#include "contract/storage_type.h"
#include "run/pass/judge.h"
#include "run/pass/load.h"
#include "support/base/ids.h"

namespace lakepact::app {
namespace {

using contract::Field;
using contract::ServiceLevel;

constexpr int64_t kSqlMemory = int64_t{128} << 20;
constexpr int64_t kMillisPerDay = 86'400'000;
constexpr std::string_view kNativeRule = "sla:freshness";

bool IsFreshness(const ServiceLevel& level) {
  return level.kind == ServiceLevel::Kind::kLatency || level.kind == ServiceLevel::Kind::kFrequency;
}

// A table's rows, perhaps without the files whose bounds show them to be old.
class RecentRows final : public source::Source {
 public:
  explicit RecentRows(const sink::StoredTarget& stored) : stored_(stored) {}

  void set_since(std::optional<int64_t> since_ms) { since_ms_ = since_ms; }

  const std::vector<source::Input>& inputs() const override { return inputs_; }
  std::string Fingerprint() override { return ""; }

  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override {
    const std::vector<DataField>& fields = stored_.memory().table.value().fields;
    const auto only = columns.size() == 1 ? FindField(fields, columns.front()) : std::nullopt;
    const sql::TableSource rows =
        stored_.ReadTable(since_ms_ && only ? RowsSince(fields[*only], *since_ms_) : Predicate());
    std::vector<int> indexes;
    for (const std::string& name : columns) {
      if (const int index = rows.schema->GetFieldIndex(name); index >= 0) indexes.push_back(index);
    }
    return std::make_unique<Scan>(rows.scan(indexes), std::move(columns));
  }

 private:
  class Reader final : public source::Scan::Reader {
   public:
    Reader(sql::BatchReader read, const std::vector<std::string>& columns)
        : read_(std::move(read)), columns_(columns) {}

    bool Next(source::Batch& batch) override {
      const std::shared_ptr<arrow::RecordBatch> next = read_();
      if (!next) return false;
      batch = {.rows = next->num_rows()};
      for (const std::string& name : columns_) {
        batch.columns.push_back(next->GetColumnByName(name));
      }
      return true;
    }

   private:
    sql::BatchReader read_;
    const std::vector<std::string>& columns_;
  };

  class Scan final : public source::Scan {
   public:
    Scan(std::function<sql::BatchReader()> new_reader, std::vector<std::string> columns)
        : new_reader_(std::move(new_reader)), columns_(std::move(columns)) {}

    std::unique_ptr<source::Scan::Reader> NewReader() override {
      return std::make_unique<RecentRows::Reader>(new_reader_(), columns_);
    }
    double progress() const override { return 0; }

   private:
    std::function<sql::BatchReader()> new_reader_;
    std::vector<std::string> columns_;
  };

  const sink::StoredTarget& stored_;
  std::optional<int64_t> since_ms_;
  std::vector<source::Input> inputs_ = {source::Input()};
};

// The field with no rule, and as a table spells it.
Field Bare(const Field& field) {
  Field bare{.id = field.id,
             .name = field.name,
             .physical_name = field.physical_name,
             .type = field.type,
             .mask = field.mask};
  for (Field& child : bare.type.children) child = Bare(child);
  return bare;
}

contract::Asset WithOnlyFreshness(contract::Asset asset) {
  Diagnostics said_by_a_load;
  for (Field& field : asset.fields) {
    field = Bare(field);
    contract::CompleteShape(field, said_by_a_load);
  }
  std::erase_if(asset.rules, [](const contract::Rule& rule) {
    return !rule.native || rule.name != kNativeRule;
  });
  asset.primary_key.clear();
  asset.relationships.clear();
  return asset;
}

contract::Contract WithOnlyFreshness(contract::Contract contract) {
  std::erase_if(contract.service_levels, std::not_fn(IsFreshness));
  std::erase_if(contract.rules, [&](const contract::Rule& rule) {
    return std::ranges::none_of(contract.service_levels, [&](const ServiceLevel& level) {
      return rule.derived && level.origin.path == rule.origin.path;
    });
  });
  return contract;
}

// A table that is fresh shows it in its recent files, so only a stale one is read whole.
pipeline::RuleResult Judge(const rules::Rule& rule, const rules::QueryTest& age, RecentRows& rows,
                           int64_t row_count) {
  const double limit_ms = 1000 * (contract::Approximate(rule.thresholds.at(0).value) + 1);
  rows.set_since(static_cast<int64_t>(std::max(0.0, static_cast<double>(NowMillis()) - limit_ms)));
  pipeline::RuleResult result = pipeline::JudgeQuery(rule, age, row_count);
  if (result.status != pipeline::Status::kPassed) {
    rows.set_since(std::nullopt);
    result = pipeline::JudgeQuery(rule, age, row_count);
  }
  if (result.reason.empty()) result.reason = "judged on the table, since nothing was loaded";
  return result;
}

bool IsFreshnessRule(const contract::Contract& levels, const std::string& name) {
  return name == kNativeRule || std::ranges::contains(levels.rules, name, &contract::Rule::name) ||
         std::ranges::any_of(levels.service_levels, [&](const ServiceLevel& level) {
           return name.substr(0, name.find('#')) == "sla:" + level.property;
         });
}

}  // namespace

Predicate RowsSince(const DataField& field, int64_t since_ms) {
  if (field.type.root == TypeRoot::kDate) {
    return Predicate::Test(Op::kGtEq, field.id,
                           {static_cast<int32_t>(since_ms / kMillisPerDay - 1)});
  }
  if (!IsTimestamp(field.type) || field.type.precision > 6) return {};
  return Predicate::Test(Op::kGtEq, field.id, {since_ms * 1000});
}

bool PromisesFreshness(const contract::Contract& contract, const contract::Asset& asset) {
  return asset.execution.service_levels.freshness_seconds ||
         std::ranges::any_of(contract.service_levels, IsFreshness);
}

void JudgeTableFreshness(const sink::StoredTarget& stored, const contract::Contract& contract,
                         const contract::Asset& asset, rules::SkipList& skips,
                         pipeline::Report& report, Diagnostics& findings) {
  if (!stored.HasCommits()) return;
  std::map<std::string, contract::Mask> masks;
  for (const auto& [path, mask] : stored.memory().BindingMasks())
    masks[path] = pipeline::StrategyOf(mask);
  const contract::Contract levels = WithOnlyFreshness(contract);
  const contract::Asset bare = WithOnlyFreshness(asset);
  RecentRows rows(stored);
  const cast::TypedSource typed(rows, bare.fields, /*cancelled=*/nullptr, findings);
  const rules::Plan plan(levels, bare, typed, {}, kSqlMemory, findings,
                         {.skips = &skips, .masked_input = masks});
  report.passed = !findings.has_errors();
  if (!report.passed) return;
  for (const rules::Rule& rule : plan.rules()) {
    if (const auto* const skipped = std::get_if<rules::Skipped>(&rule.test)) {
      if (!rule.is_quiet)
        report.outcome.rules.push_back({.name = rule.name, .reason = skipped->reason});
    }
    const auto* const age = std::get_if<rules::QueryTest>(&rule.test);
    if (age == nullptr) continue;
    report.outcome.rules.push_back(
        Judge(rule, *age, rows, stored.ReadTable({}).estimated_rows.value_or(1)));
    if (report.outcome.rules.back().status != pipeline::Status::kFailed) continue;
    report.passed = false;
    findings.Add({.code = codes::kRunBlocked,
                  .message = fmt::format("{} fails {}, and the source has nothing new",
                                         report.table, rule.name),
                  .hint = fmt::format("find out why no data arrives, or pass {}",
                                      rules::SkipFlag(rule.name))});
  }
}

void ExcuseLateRows(const sink::StoredTarget& stored, const contract::Contract& contract,
                    const contract::Asset& asset, bool has_more, pipeline::Outcome& outcome) {
  using pipeline::Status;
  if (!PromisesFreshness(contract, asset)) return;
  const contract::Contract levels = WithOnlyFreshness(contract);
  for (pipeline::RuleResult& rule : outcome.rules) {
    if (rule.status != Status::kFailed || !IsFreshnessRule(levels, rule.name)) continue;
    if (has_more) {
      rule = {.name = rule.name, .reason = "the last commit of the backlog is judged"};
      continue;
    }
    pipeline::Report table;
    rules::SkipList none({});
    Diagnostics unsaid;
    JudgeTableFreshness(stored, contract, asset, none, table, unsaid);
    for (const pipeline::RuleResult& on_table : table.outcome.rules) {
      if (on_table.name != rule.name || on_table.status != Status::kPassed) continue;
      rule = on_table;
      rule.reason = "judged on the table, which has newer rows than these";
    }
  }
}

}  // namespace lakepact::app
