#include "run/plan/filled_columns.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Field;
using contract::Type;
using contract::TypeKind;
using Value = pipeline::AddedColumn::Value;

Type Instant() { return {.kind = TypeKind::kTimestamp, .precision = 6, .has_timezone = true}; }

bool IsOff(const Node& flag) { return EqualsIgnoreAsciiCase(flag.text(), "false"); }

// Moves columns from an input's asset to those that the run fills.
class Filler {
 public:
  Filler(contract::Asset& input, pipeline::FilledColumns& filled)
      : asset_(input), filled_(filled), settings_(asset_.execution.materialization) {}

  void AddLineage(const contract::Contract& contract, std::string_view contract_file) {
    const Node& declared = asset_.execution.declared;
    const Node& lineage = declared["lineage"];
    const auto add = [&](std::string_view capture, std::string_view key, std::string_view suffix,
                         Value value, const std::string& text = "") {
      if (IsOff(lineage[fmt::format("capture_{}", capture)])) return;
      if (value == Value::kText && text.empty()) return;
      std::string name = lineage[fmt::format("{}_column_name", key)].text();
      if (name.empty()) name = fmt::format("_lakelogic_{}", suffix);
      filled_.added.push_back(
          {value == Value::kTime ? TakeTime(name, Instant()) : Take(name, {}), value, text});
    };
    const auto said = [&](std::string_view key) {
      const Node& metadata = declared["metadata"][key];
      return metadata.has_value() ? metadata.text() : declared["info"][key].text();
    };
    std::string name(io::BaseName(contract_file));
    if (const Node& version = declared["info"]["version"]; version.has_value()) {
      name += fmt::format(" (v{})", version.text());
    }
    std::string user = lineage["created_by_override"].text();
    for (const char* const variable : {"LOGNAME", "USER"}) {
      const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
      if (user.empty() && value != nullptr) user = value;
    }
    add("source_path", "source", "source", Value::kSource);
    add("timestamp", "timestamp", "processed_at", Value::kTime);
    add("run_id", "run_id", "run_id", Value::kRunId);
    add("contract_name", "contract_name", "contract_name", Value::kText, name);
    add("domain", "domain", "domain", Value::kText,
        said("domain").empty() ? contract.domain : said("domain"));
    add("system", "system", "system", Value::kText, said("system"));
    add("created_at", "created_at", "created_at", Value::kTime);
    add("created_by", "created_by", "created_by", Value::kText, user.empty() ? "unknown" : user);
  }

  // Without an operation column nothing is marked, so a declared column is the input's own.
  void AddSoftDeletes(bool marks) {
    const auto fills = [&](const std::string& name) {
      return !name.empty() && (marks || Find(name) == nullptr);
    };
    const Node& value = settings_.soft_delete_value;
    if (fills(settings_.soft_delete_column)) {
      const bool is_flag = !value.has_value() || value.kind() == Node::Kind::kBool;
      const bool is_number = value.kind() == Node::Kind::kInteger;
      const Field field =
          Take(settings_.soft_delete_column, {.kind = is_flag     ? TypeKind::kBoolean
                                                      : is_number ? TypeKind::kInteger
                                                                  : TypeKind::kString});
      std::optional<std::string> live;
      if (is_flag) live = IsOff(value) ? "true" : "false";
      if (is_number) live = value.text() == "0" ? "1" : "0";
      filled_.added.push_back({.field = field, .text = live});
    }
    if (fills(settings_.soft_delete_time_column)) {
      filled_.added.push_back({.field = TakeTime(settings_.soft_delete_time_column, Instant())});
    }
    if (fills(settings_.soft_delete_reason_column)) {
      filled_.added.push_back({.field = Take(settings_.soft_delete_reason_column, {})});
    }
    if (!marks) return;
    filled_.soft_deletes = {.flag_column = settings_.soft_delete_column,
                            .flag_value = value.has_value() ? value.text() : "true",
                            .time_column = settings_.soft_delete_time_column,
                            .reason_column = settings_.soft_delete_reason_column};
  }

  void AddVersions(Plan& plan) {
    const Node& declared = asset_.execution.declared["materialization"]["scd2"];
    sink::Dimension dimension{
        .settings = settings_.scd2,
        .default_time = declared["default_effective_from"].text(),
        .newest_only = settings_.merge_dedup_guard,
        .unknown_member = settings_.unknown_member.transform(sink::UnknownMember::Of)};
    contract::Scd2& scd2 = dimension.settings;
    for (const std::string& date :
         {scd2.effective_from_default, scd2.effective_to_default, dimension.default_time}) {
      if (date.empty() || sink::ParseMoment(date)) continue;
      Fail(fmt::format("the scd2 default \"{}\" is not a date", date), "write it as 1900-01-31");
    }
    const std::string& start = scd2.effective_from_field;
    if (start.empty())
      Fail("scd2 needs a column for a version's start", "name effective_from_field");
    const Type time_type = BindTime(scd2, plan);
    const auto add = [&](const std::string& name, const Type& type) {
      if (!name.empty()) filled_.version_fields.push_back(Take(name, type));
    };
    add(scd2.surrogate_key, {});
    if (!scd2.surrogate_key.empty() &&
        filled_.version_fields.back().type.kind != TypeKind::kString) {
      Fail(fmt::format("the surrogate key \"{}\" must be text", scd2.surrogate_key),
           "declare it as a string");
    }
    if (start != scd2.timestamp_field) filled_.version_fields.push_back(TakeTime(start, time_type));
    if (!scd2.effective_to_field.empty()) {
      filled_.version_fields.push_back(TakeTime(scd2.effective_to_field, time_type));
    }
    add(scd2.current_flag_field, {.kind = TypeKind::kBoolean});
    add(scd2.version_column, {.kind = TypeKind::kInteger});
    add(scd2.change_reason_column, {});
    BindKey(dimension);
    BindTracked(dimension);
    if (dimension.unknown_member) {
      for (const auto& [name, value] : dimension.unknown_member->values) {
        if (!IsFilled(name) && !IsOfSoftDeletes(name))
          Require(name, "unknown_member.default_values");
      }
    }
    plan.primary_keys = dimension.key;
    plan.primary_keys.push_back(start);
    plan.changes.has_winner = !scd2.timestamp_field.empty() || dimension.newest_only;
    filled_.dimension = std::move(dimension);
  }

 private:
  [[noreturn]] void Fail(std::string message, std::string hint) const {
    throw Error(At(
        settings_.origin,
        {.code = codes::kInvalidArgument, .message = std::move(message), .hint = std::move(hint)}));
  }

  bool IsFilled(const std::string& name) const {
    const auto is_it = [&](const Field& field) { return field.name == name; };
    return std::ranges::any_of(filled_.added, is_it, &pipeline::AddedColumn::field) ||
           std::ranges::any_of(filled_.version_fields, is_it);
  }

  bool IsOfSoftDeletes(const std::string& name) const {
    return name == settings_.soft_delete_column || name == settings_.soft_delete_time_column ||
           name == settings_.soft_delete_reason_column;
  }

  Field* Find(const std::string& name) {
    const auto found = std::ranges::find(asset_.fields, name, &Field::stored_name);
    return found == asset_.fields.end() ? nullptr : &*found;
  }

  Field& Require(const std::string& name, std::string_view setting) {
    if (Field* const field = Find(name)) return *field;
    std::vector<std::string_view> names;
    names.reserve(asset_.fields.size());
    for (const Field& field : asset_.fields) names.push_back(field.stored_name());
    Fail(fmt::format("{} names \"{}\", which is not a column of the input", setting, name),
         SuggestOneOf(name, names));
  }

  Field Take(const std::string& name, const Type& type) {
    if (IsFilled(name)) {
      Fail(fmt::format("two settings fill the column \"{}\"", name), "give each its own name");
    }
    Field field{.name = name, .type = type};
    if (const Field* const declared = Find(name)) {
      if (!declared->type.children.empty()) {
        Fail(fmt::format("the run fills \"{}\", so it cannot be nested", name),
             "rename one of them");
      }
      field.id = declared->id;
      field.type = declared->type;
      field.description = declared->description;
      std::erase_if(asset_.fields, [&](const Field& other) { return other.stored_name() == name; });
    }
    return field;
  }

  void RequireTime(const Field& field, std::string hint = "change its type") const {
    const TypeKind kind = field.type.kind;
    if (kind == TypeKind::kDate || kind == TypeKind::kTimestamp || kind == TypeKind::kString)
      return;
    Fail(fmt::format("\"{}\" holds a time, so it must be a date, a timestamp or text",
                     field.stored_name()),
         std::move(hint));
  }

  Field TakeTime(const std::string& name, const Type& type) {
    Field field = Take(name, type);
    RequireTime(field);
    return field;
  }

  // Returns the type that a version's start and end have by default. If nothing else dates a
  // change, the column that orders changes does so, or else a declared start where the input has
  // it.
  Type BindTime(contract::Scd2& scd2, Plan& plan) {
    const bool by_order = scd2.timestamp_field.empty() && !plan.order_by.empty();
    if (by_order) scd2.timestamp_field = plan.order_by;
    const bool is_named = !scd2.timestamp_field.empty();
    if (!is_named && Find(scd2.effective_from_field) == nullptr) return Instant();
    if (!is_named) scd2.timestamp_field = scd2.effective_from_field;
    Field& field =
        Require(scd2.timestamp_field, by_order ? "the order of changes" : "scd2.timestamp_field");
    RequireTime(field, by_order ? "name the column that dates a change as scd2.timestamp_field"
                                : "change its type");
    field.required = is_named;
    field.nullable = !is_named;
    if (field.type.kind == TypeKind::kString && !field.constraints.pattern) {
      field.constraints.pattern = {.text = R"(^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$)"};
    }
    plan.changes.order_columns = {scd2.timestamp_field};
    return by_order ? Instant() : field.type;
  }

  // A dimension often declares its surrogate key, or its start, as part of the primary key.
  void BindKey(sink::Dimension& dimension) {
    std::erase_if(asset_.primary_key, [&](const std::string& name) {
      return Find(name) == nullptr || name == dimension.settings.effective_from_field;
    });
    if (asset_.primary_key.empty()) asset_.primary_key = asset_.execution.natural_key;
    if (asset_.primary_key.empty()) {
      Fail(fmt::format("scd2 needs a primary key, and \"{}\" has none", asset_.name),
           "list the input's columns that identify a member under primary_key");
    }
    for (const std::string& name : asset_.primary_key) {
      Field& field = Require(name, "natural_key");
      field.required = true;
      field.nullable = false;
    }
    dimension.key = asset_.primary_key;
  }

  void BindTracked(sink::Dimension& dimension) {
    std::vector<std::string>& tracked = dimension.settings.track_columns;
    for (const std::string& name : tracked) Require(name, "scd2.track_columns");
    if (!tracked.empty()) return;
    for (const Field& field : asset_.fields) {
      const std::string& name = field.stored_name();
      if (name == dimension.settings.effective_from_field) continue;
      if (!std::ranges::contains(dimension.key, name)) tracked.push_back(name);
    }
  }

  contract::Asset& asset_;
  pipeline::FilledColumns& filled_;
  const contract::Materialization& settings_;
};

}  // namespace

void PlanFilledColumns(Plan& plan) {
  plan.input = plan.asset;
  Filler filler(plan.input, plan.filled);
  if (std::ranges::contains(plan.asset.execution.features, "lineage", &contract::Feature::name)) {
    filler.AddLineage(plan.contract, plan.document.name);
  }
  if (plan.strategy == contract::Strategy::kScd2) filler.AddVersions(plan);
  if (plan.filled.dimension) plan.filled.dimension->input_columns = plan.input.fields.size();
}

void FillSoftDeletes(contract::Asset& input, bool has_operations, pipeline::FilledColumns& filled) {
  if (input.execution.materialization.soft_delete_column.empty()) return;
  Filler(input, filled).AddSoftDeletes(has_operations);
  if (filled.soft_deletes) filled.soft_deletes->input_columns = input.fields.size();
}

}  // namespace lakepact::app
