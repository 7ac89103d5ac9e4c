#include "run/plan/stored_plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/rules/read_columns.h"
#include "contract/table_name.h"
#include "run/plan/asset_sources.h"
#include "run/plan/filled_columns.h"
#include "run/plan/remembered.h"
#include "run/plan/rewritten_columns.h"
#include "run/plan/table_owner.h"
#include "schemas/table/table_ref.h"
#include "sinks/all/connectors.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::app {
namespace {

using contract::Field;

void RefuseInputFlags(const CheckRequest& check) {
  if (check.sources.empty() && check.stream == nullptr && check.op_column.empty()) return;
  throw Error(
      codes::kInvalidArgument,
      "a check of a stored table takes no source of its own, and no operation column",
      "leave out either those or --table; --source ASSET=PATH may name another asset's rows");
}

// A stored value has been cast, so a text such as NA is a value and not a spelling of null.
void ForgetSpelling(Field& field) {
  const contract::ValueForm form = field.spelling.form;
  field.spelling = {};
  if (form != contract::ValueForm::kBase64) field.spelling.form = form;
  std::ranges::for_each(field.type.children, ForgetSpelling);
}

bool AnyRuleMentions(const std::vector<contract::Rule>& rules, const std::vector<Field>& fields,
                     const std::string& name) {
  return std::ranges::any_of(
             rules, [&](const auto& rule) { return rules::Mentions(rule.sql.text, name); }) ||
         std::ranges::any_of(fields, [&](const Field& field) {
           return AnyRuleMentions(field.rules, field.type.children, name);
         });
}

void ForgetInput(contract::Asset& asset) {
  contract::Execution& execution = asset.execution;
  SkipRulesOfRewrittenColumns(asset);
  execution.transformations.clear();
  execution.source.reset();
  std::erase_if(execution.links, [&](const contract::Link& link) {
    return !AnyRuleMentions(asset.rules, asset.fields, link.name);
  });
  using enum contract::SchemaPolicy::UnknownFields;
  if (execution.schema_policy.unknown_fields == kQuarantine) {
    execution.schema_policy.unknown_fields = kAllow;
  }
  asset.text_format = {};
  std::ranges::for_each(asset.fields, ForgetSpelling);
}

std::string StoredText(const columnar::ArrayPtr& value) {
  const columnar::ArrayPtr text = columnar::ToText(value);
  return std::string(columnar::ValueBytes(*text)[0]);
}

class LayoutFinder {
 public:
  LayoutFinder(const Plan& plan, Diagnostics& findings)
      : plan_(plan),
        settings_(plan.asset.execution.materialization),
        table_(plan.stored->memory().table.value()),
        findings_(findings) {}

  StoredLayout Find() && {
    layout_.is_transformed = !plan_.asset.execution.transformations.empty();
    Plan appending = plan_;
    PlanFilledColumns(appending);
    for (const pipeline::AddedColumn& column : appending.filled.added) Note(column.field.name);
    FindDeletes();
    if (table_.options.contains(table::kHistoryOption) ||
        (settings_.strategy == contract::Strategy::kScd2 &&
         std::ranges::contains(table_.primary_keys, settings_.scd2.effective_from_field))) {
      FindVersions();
    }
    return std::move(layout_);
  }

 private:
  // Null unless the table has this filled column.
  const DataField* Note(const std::string& name) {
    const std::optional<size_t> index = FindField(table_.fields, name);
    if (!index) return nullptr;
    layout_.filled.push_back(name);
    return &table_.fields[*index];
  }

  void FindDeletes() {
    Note(settings_.soft_delete_time_column);
    Note(settings_.soft_delete_reason_column);
    const DataField* const flag = Note(settings_.soft_delete_column);
    if (flag == nullptr) return;
    const Node& value = settings_.soft_delete_value;
    layout_.left_out.push_back(
        {flag->name,
         {StoredText(sink::ParseConstant(*flag, value.has_value() ? value.text() : "true"))}});
  }

  void FindVersions() {
    const contract::Scd2& scd2 = settings_.scd2;
    Note(scd2.effective_from_field);
    const DataField* const key = Note(scd2.surrogate_key);
    if (key != nullptr && settings_.unknown_member) {
      layout_.left_out.push_back({key->name, {settings_.unknown_member->surrogate_key}});
    }
    if (Note(scd2.change_reason_column) != nullptr) {
      layout_.left_out.push_back({scd2.change_reason_column, {"unknown_member"}});
    }
    if (Note(scd2.version_column) != nullptr) {
      layout_.left_out.push_back({scd2.version_column, {"0"}});
    }
    const DataField* const end = Note(scd2.effective_to_field);
    if (Note(scd2.current_flag_field) != nullptr) {
      layout_.current = {scd2.current_flag_field, {"true", "1"}};
    } else if (end != nullptr) {
      layout_.current = {end->name, {std::nullopt}};
      if (const auto last = sink::ParseMoment(scd2.effective_to_default)) {
        layout_.current->values.emplace_back(StoredText(sink::MomentColumn(end->type, {last})));
      }
    } else {
      findings_.Add({.code = codes::kUnsupported,
                     .message = fmt::format("{} keeps versions, and no column that the contract "
                                            "names tells which are current",
                                            plan_.target.Name()),
                     .hint = "name it as scd2.current_flag_field or scd2.effective_to_field"});
    }
  }

  const Plan& plan_;
  const contract::Materialization& settings_;
  const table::Schema& table_;
  Diagnostics& findings_;
  StoredLayout layout_;
};

}  // namespace

std::string AssetOfTable(const contract::Contract& contract, const std::string& table) {
  if (table.empty()) return "";
  const auto last_part = [](const std::string& name) { return name.substr(name.rfind('.') + 1); };
  for (const contract::Asset& asset : contract.assets) {
    const std::string& declared = asset.execution.materialization.target.table;
    const std::string own = declared.empty() ? contract::TableNameOf(asset) : declared;
    if (EqualsIgnoreAsciiCase(last_part(own), last_part(table))) return asset.name;
  }
  return "";
}

void PlanStoredCheck(FileSystem& fs, Plan& plan, Diagnostics& findings) {
  const CheckRequest& check = plan.request.check;
  RefuseInputFlags(check);
  plan.target = sink::TableAt(Locate(
      {.name = FillAssetName(check.stored_table, plan.asset), .warehouse = check.warehouse}));
  plan.stored = sink::Inspect(fs, plan.target);
  if (!plan.stored->memory().exists) {
    throw Error(
        codes::kNotFound,
        fmt::format("there is no table {} in {}", plan.target.Name(), plan.target.table.warehouse),
        "check its name and --warehouse; files, and tables elsewhere, go with --source");
  }
  WarnOfOwner(fs, plan, findings);
  Diagnostics said_by_its_runs;
  KeepStoredTypes(plan.asset, *plan.stored, said_by_its_runs);
  SettleMasks(plan.asset, check.masks, plan.stored.get());
  plan.layout = LayoutFinder(plan, findings).Find();
  ForgetInput(plan.asset);
  plan.input = plan.asset;
  plan.choice = {.locations = {std::string(kTableScheme) + plan.target.Name()},
                 .memory_limit = check.memory_limit};
}

}  // namespace lakepact::app
