#include "check/rules/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>
#include <span>

#include "check/cast/properties.h"
#include "check/rules/constraints.h"
#include "check/rules/key_column.h"
#include "check/rules/masked_input.h"
#include "check/rules/merged_rows.h"
#include "check/rules/partition_values.h"
#include "check/rules/read_columns.h"
#include "check/rules/relationships.h"
#include "check/rules/service_levels.h"
#include "check/rules/sql_rules.h"
#include "check/rules/table_keys.h"
#include "check/rules/thresholds.h"
#include "check/rules/wording.h"
#include "contract/lint/checks.h"
#include "contract/unrunnable.h"
#include "support/base/origin.h"
#include "support/base/parallel.h"
#include "support/base/text.h"

namespace lakepact::rules {
namespace {

using cast::FieldRef;
using contract::RuleKind;

constexpr std::string_view kSla = "sla:";
constexpr const char* kStored = ".stored";
constexpr Code kMistakesInRules[] = {codes::kInvalidSql, codes::kSqlRefused,
                                     codes::kDanglingReference, codes::kRelationshipMismatch};

std::string DemandOf(const contract::Relationship& relationship) {
  std::string targets;
  for (const auto& to : relationship.to) targets += (targets.empty() ? "" : ", ") + to.text;
  return "a key that occurs in " + targets;
}

std::string SubjectOf(const contract::Rule& rule, const FieldRef* field) {
  if (rule.columns.size() > 1) return fmt::format("({})", fmt::join(rule.columns, ", "));
  if (!rule.columns.empty()) return rule.columns.front();
  return field != nullptr ? field->name : "the whole row";
}

std::string_view Keyword(RuleKind kind) {
  switch (kind) {
    case RuleKind::kNullValues:
      return "nullValues";
    case RuleKind::kMissingValues:
      return "missingValues";
    case RuleKind::kInvalidValues:
      return "invalidValues";
    case RuleKind::kDuplicateValues:
      return "duplicateValues";
    case RuleKind::kRowCount:
      return "rowCount";
    case RuleKind::kAverage:
      return "avg";
    case RuleKind::kSum:
      return "sum";
    case RuleKind::kMin:
      return "min";
    case RuleKind::kMax:
      return "max";
    case RuleKind::kSql:
      return "sql";
    default:
      return "quality";
  }
}

columnar::Rows PickMalformed(const cast::Batch& batch) {
  columnar::Rows rows;
  for (const source::MalformedRow& row : batch.origin.malformed) {
    rows.push_back(static_cast<int32_t>(row.index));
  }
  return rows;
}

// Picks the objects that lack a property, and hold an undeclared one of nearly its name.
Rule SpellingRule(const FieldRef& object, const FieldRef& property) {
  const auto pick = [index = static_cast<size_t>(property.path.back())](const cast::Column& cast) {
    return index < cast.misspelt.size() ? cast.misspelt[index] : columnar::Rows();
  };
  const std::string name = property.name + ".spelling";
  return {.name = name,
          .test = OnField(object, pick),
          .demand = fmt::format("spelt as in the contract, not nearly so; if the other property is "
                                "a different one, declare it or pass {}",
                                SkipFlag(name)),
          .is_quiet = true,
          .blocks = true};
}

// Picks the rows in which an object, at any depth, has a value under an undeclared property.
Rule UnknownPropertiesRule(const FieldRef& field) {
  const auto pick = [](const cast::Column& column) {
    return cast::AtAnyDepth(column, &cast::Column::with_undeclared);
  };
  return {.name = field.name + ".unknownFields",
          .test = OnField(field, pick),
          .demand = std::string(cast::kNoUnknownProperties)};
}

// Later rounds need a test's rows before the pass does.
void PrepareOnce(RowTest& test) {
  if (!test.prepare) return;
  test.prepare = [prepare = std::move(test.prepare), once = std::make_shared<std::once_flag>()] {
    std::call_once(*once, prepare);
  };
}

}  // namespace

bool Rule::quarantines() const {
  return severity == Severity::kError && !blocks && std::holds_alternative<RowTest>(test) &&
         ToleratesNone(thresholds, percent);
}

class Plan::Binder {
 public:
  Binder(Plan& plan, const contract::Contract& contract, const contract::Asset& asset,
         int64_t sql_memory, Diagnostics& findings)
      : plan_(plan),
        contract_(contract),
        asset_(asset),
        source_(plan.source_),
        changes_(plan.changes_),
        sql_memory_(sql_memory),
        findings_(findings),
        context_(plan.context_),
        masked_(context_.masked_input),
        relationships_(contract, asset, source_, context_,
                       [&plan] { return plan.Prejudge(Round::kOwnParents); }) {}

  void BindAll() {
    Add({.name = asset_.stored_name() + ".wellFormed",
         .test = RowTest{.pick = PickMalformed},
         .demand = "a record that splits into the file's columns",
         .judges_deletes = true,
         .is_essential = true});
    BindOperations();
    for (const FieldRef& field : source_.fields()) BindField(field);
    if (!asset_.primary_key.empty()) {
      Add({.name = asset_.stored_name() + ".primaryKey",
           .test = KeyTest{FindColumns(asset_.primary_key, asset_.origin)},
           .accepted_rows_only = asset_.execution.native,
           .demand = "unique",
           .columns = asset_.primary_key});
    }
    BindPartitions();
    for (const contract::Rule& rule : asset_.rules) BindQuality(rule, nullptr);
    BindContractRules();
    JudgeMergedRows();
  }

 private:
  // A row test that may read a column which a change lacks.
  struct Partial {
    size_t index = 0;
    const contract::Rule* declared = nullptr;
    std::optional<FieldRef> field;
  };

  // The columns of a key, or of a reference to one, that the rule at `index` compares as a whole.
  struct Tuple {
    size_t index = 0;
    std::vector<std::string> columns;
  };

  void JudgeMergedRows() {
    if (MergedInto(asset_, context_) == nullptr) return;
    const auto merged =
        std::make_shared<MergedRows>(asset_, source_, changes_, context_, sql_memory_,
                                     [&plan = plan_] { return plan.Prejudge(Round::kOwnParents); });
    for (const auto& [index, declared, field] : partial_) {
      Rule& rule = plan_.rules_[index];
      const auto* const test = std::get_if<RowTest>(&rule.test);
      if (test == nullptr || declared->kind == RuleKind::kDuplicateValues) continue;
      const FieldRef* const owner = field ? &*field : nullptr;
      if (test->prepare) {
        RequireTogether(index, merged->ColumnsOf(*declared, owner), *merged);
      } else {
        merged->Adapt(*declared, owner, rule);
      }
    }
    for (const auto& [index, names] : tuples_) {
      const contract::Rule reading{.columns = names};
      RequireTogether(index, merged->ColumnsOf(reading, nullptr), *merged);
    }
  }

  void RequireTogether(size_t index, const std::vector<int>& columns, MergedRows& merged) {
    const Rule& rule = plan_.rules_[index];
    if (columns.size() < 2 || std::holds_alternative<Skipped>(rule.test)) return;
    std::vector<std::string_view> names;
    names.reserve(columns.size());
    for (const int column : columns) names.push_back(source_.fields()[column].name);
    Rule together{
        .name = FreeName(rule.name + ".inputs"),
        .test = Skipped{"--skip-rule names it", /*excused=*/true},
        .severity = rule.severity,
        .demand = fmt::format("a change that brings all or none of {}", fmt::join(names, ", ")),
        .is_quiet = true};
    // Its `prepare` may be called again while it runs, which `Add` would not allow.
    if (!Skips(together.name)) together.test = merged.RequireTogether(columns);
    names_.insert(together.name);
    plan_.rules_.push_back(std::move(together));
  }

  void BindInputsRule(const contract::Rule& rule) {
    partial_.push_back({.index = plan_.rules_.size(), .declared = &rule});
    Add({.name = rule.name,
         .test = RowTest{.pick = [](const cast::Batch&) { return columnar::Rows(); }},
         .demand =
             fmt::format("a change that brings all or none of the columns that {} is computed from",
                         rule.columns.back()),
         .is_quiet = true});
  }

  void BindContractRules() {
    const auto describes = [](const contract::Rule& rule, const contract::ServiceLevel& level) {
      return rule.derived && rule.origin.path == level.origin.path;
    };
    for (const contract::ServiceLevel& level : contract_.service_levels) {
      std::string name = "sla:" + level.property;
      for (const contract::Rule& rule : contract_.rules) {
        if (describes(rule, level)) name = rule.name;
      }
      for (Rule& rule : ServiceLevels().Bind(level, name)) Add(std::move(rule), level.origin);
    }
    for (const contract::Rule& rule : contract_.rules) {
      if (std::ranges::any_of(contract_.service_levels, std::bind_front(describes, rule))) continue;
      BindQuality(rule, nullptr);
    }
  }

  void BindObjective(const contract::Rule& declared) {
    Rule rule = ServiceLevels().BindNative(std::string_view(declared.name).substr(kSla.size()));
    rule.name = declared.name;
    MakeDatasetRule(rule);
    Add(std::move(rule), declared.origin);
  }

  ServiceLevelBinder ServiceLevels() {
    return {contract_, asset_, source_, masked_, [this]() -> SqlRules& { return Sql(); }};
  }

  // Null unless `rule` stands for one of its owner's relationships, which are in the same order.
  const contract::Relationship* RelationshipOf(const contract::Rule& rule,
                                               const FieldRef* field) const {
    std::span<const contract::Relationship> rest =
        field != nullptr ? field->field().relationships : asset_.relationships;
    for (const contract::Rule& each : field != nullptr ? field->field().rules : asset_.rules) {
      if (!each.derived || rest.empty()) continue;
      if (&each == &rule) return &rest.front();
      rest = rest.subspan(1);
    }
    return nullptr;
  }

  // The name that the next rule which wants this one gets.
  std::string FreeName(const std::string& wanted) const {
    std::string name = wanted;
    for (int copy = 2; names_.contains(name); ++copy) name = fmt::format("{}#{}", wanted, copy);
    return name;
  }

  bool Skips(const std::string& name) const {
    return context_.skips != nullptr && context_.skips->Skips(name);
  }

  void Add(Rule rule, const Origin& origin = {}) {
    rule.name = FreeName(rule.name);
    names_.insert(rule.name);
    rule.rows_of_whole = context_.rows_of_whole;
    if (Skips(rule.name)) SkipOnRequest(rule);
    const std::optional<Rule> stored =
        std::holds_alternative<KeyTest>(rule.test) ? FitKeyToTable(rule) : std::nullopt;
    const auto* const skipped = std::get_if<Skipped>(&rule.test);
    if (skipped != nullptr && !skipped->excused && rule.severity == Severity::kError) {
      findings_.Add(At(
          origin,
          {.code = codes::kRuleCannotRun,
           .message = fmt::format("the rule {} cannot run: {}", rule.name, skipped->reason),
           .hint = fmt::format("mend that, or pass {} to go on without it", SkipFlag(rule.name))}));
    }
    if (auto* const test = std::get_if<RowTest>(&rule.test)) PrepareOnce(*test);
    plan_.rules_.push_back(std::move(rule));
    if (stored) Add(*stored, origin);
  }

  void SkipOnRequest(Rule& rule) {
    if (std::holds_alternative<KeyTest>(rule.test)) Skips(rule.name + kStored);
    if (!rule.is_essential) {
      rule.test = Skipped{"--skip-rule names it", /*excused=*/true};
      return;
    }
    findings_.Add(
        {.code = codes::kInvalidArgument,
         .message = fmt::format("the rule {} cannot be skipped, since a row that fails it "
                                "cannot be stored",
                                rule.name),
         .hint = "change the contract, or let those rows go to the quarantine"});
  }

  static bool Covers(const std::vector<FieldRef>& key, const std::vector<std::string>& columns) {
    return std::ranges::all_of(columns, [&](const std::string& name) {
      return std::ranges::contains(key, name, &FieldRef::name);
    });
  }

  // Whether a stored row, or one of an earlier input, may have the key of a new row and stay.
  bool MayMeetKeptRow(const std::vector<FieldRef>& key) const {
    const bool holds_primary_key = !asset_.primary_key.empty() && Covers(key, asset_.primary_key);
    if (context_.kept == nullptr) return changes_.one_by_one && !holds_primary_key;
    const KeptRows::Layout& layout = context_.kept->layout();
    if (layout.has_key && holds_primary_key) return false;
    return layout.write != KeptRows::Write::kOverwrite || !Covers(key, layout.replaced_by);
  }

  // Makes a key test count only what is a repeat in the table too. Returns the rule for the repeats
  // that it cannot see, if there may be any.
  std::optional<Rule> FitKeyToTable(Rule& rule) {
    KeyTest& test = std::get<KeyTest>(rule.test);
    const std::vector<FieldRef> key = test.key;
    const std::string name = rule.name + kStored;
    const bool is_skipped = Skips(name);
    for (const FieldRef& field : key) {
      if (auto hidden = masked_.Hides(field, Need::kEquality)) {
        rule.test = *std::move(hidden);
        return std::nullopt;
      }
    }
    const bool holds_primary_key = Covers(key, asset_.primary_key);
    if (changes_.has_winner && holds_primary_key && key.size() == asset_.primary_key.size()) {
      rule.test = Skipped{"the newest row of a key wins", /*excused=*/true};
      return std::nullopt;
    }
    const auto in_map = [&](const FieldRef& field) {
      return field.path.size() > 1 && KeyColumn::Of(asset_, field).in_map();
    };
    if (key.empty() || !ToleratesNone(rule.thresholds, rule.percent) ||
        std::ranges::any_of(key, in_map)) {
      return std::nullopt;
    }
    const bool rejects = rule.severity == Severity::kError;
    const bool merges =
        context_.kept == nullptr || context_.kept->layout().write == KeptRows::Write::kMerge;
    if (changes_.has_winner && !holds_primary_key && merges) {
      // The versions of one primary key may well share the value.
      rule.test = Keys().Add(key, rejects);
      rule.accepted_rows_only = false;
      rule.round = Round::kTableKeys;
      return std::nullopt;
    }
    test.per_input =
        changes_.one_by_one || (context_.kept != nullptr && context_.kept->layout().one_by_one);
    if (!MayMeetKeptRow(key)) return std::nullopt;
    return Rule{.name = name,
                .test = is_skipped ? Test() : Test(Keys().Add(key, rejects)),
                .severity = rule.severity,
                .demand = "a value that no other row of the table has",
                .columns = rule.columns,
                .is_quiet = true,
                .round = Round::kTableKeys};
  }

  void BindOperations() {
    if (!changes_.op_column.empty()) {
      const FieldRef column = FindColumns({changes_.op_column}, asset_.origin).at(0);
      AddEssential(plan_.operations_.emplace(column, changes_, source_.inputs()).KnownRule());
    }
    const Operations* const operations = plan_.operations_ ? &*plan_.operations_ : nullptr;
    std::set<std::string> seen;
    for (const FieldRef& order : FindColumns(changes_.order_columns, asset_.origin)) {
      if (!seen.insert(order.name).second) continue;
      for (Rule& rule : OrderRules(order, changes_, operations)) AddEssential(std::move(rule));
    }
  }

  void AddEssential(Rule rule) {
    rule.is_essential = true;
    Add(std::move(rule));
  }

  void BindPartitions() {
    if (context_.rows_will_change) return;
    for (const FieldRef& field : source_.fields()) {
      if (!std::ranges::contains(asset_.partition_by, field.name)) continue;
      if (std::optional<Rule> rule = PartitionValueRule(field)) Add(*std::move(rule));
    }
  }

  // LakeLogic's kind of rule on the whole input.
  void MakeDatasetRule(Rule& rule) const {
    rule.accepted_rows_only = true;
    if (rule.severity == Severity::kError && !asset_.execution.fail_on_dataset_error) {
      rule.severity = Severity::kWarning;
    }
  }

  void BindField(const FieldRef& field) {
    const bool in_deletes = std::ranges::contains(asset_.primary_key, field.name) ||
                            std::ranges::contains(changes_.order_columns, field.name);
    BindLimits(field, in_deletes);
    if (field.field().unique) {
      Add({.name = field.name + ".unique", .test = KeyTest{{field}}, .demand = "unique"});
    }
    for (const contract::Rule& rule : field.field().rules) {
      // SQL may read any column, and what a deleted row pointed at may be gone.
      BindQuality(rule, &field, in_deletes && rule.kind != RuleKind::kSql && !rule.derived);
    }
    if (field.path.size() == 1 && cast::QuarantinesUnknownProperties(asset_, field.field())) {
      Add(UnknownPropertiesRule(field));
    }
    for (const FieldRef& child : field.Children()) {
      // `table write` skips no rule, and refuses every undeclared property by itself.
      if (context_.skips != nullptr && field.field().type.kind == contract::TypeKind::kObject) {
        Add(SpellingRule(field, child));
      }
      BindField(child);
    }
  }

  void BindLimits(const FieldRef& field, bool judges_deletes) {
    Diagnostics found;
    for (Rule& rule : BindConstraints(field, found)) {
      rule.judges_deletes = judges_deletes;
      if (auto hidden = masked_.Hides(field, rule.is_essential ? Need::kNulls : Need::kValues);
          hidden && !rule.name.ends_with(".type")) {
        rule.test = *std::move(hidden);
      }
      // A finding says why already.
      auto* const skipped = std::get_if<Skipped>(&rule.test);
      if (skipped != nullptr && found.has_errors()) skipped->excused = true;
      Add(std::move(rule), field.field().origin);
    }
    const auto& pattern = field.field().constraints.pattern;
    for (const Diagnostic& finding : found.all()) {
      if (pattern && finding.path == pattern->origin.path && Skips(field.name + ".pattern"))
        continue;
      findings_.Add(finding);
    }
  }

  void BindQuality(const contract::Rule& rule, const FieldRef* field, bool judges_deletes = false) {
    if (rule.native && rule.kind == RuleKind::kNotRunnable && rule.name.starts_with(kSla)) {
      return BindObjective(rule);
    }
    if (IsInputsRule(rule)) return BindInputsRule(rule);
    const contract::Relationship* const relationship = RelationshipOf(rule, field);
    // A null passes the valid values of ODCS, so a lacking column does too.
    if (relationship == nullptr && (rule.native || rule.kind != RuleKind::kInvalidValues)) {
      partial_.push_back(
          {plan_.rules_.size(), &rule, field != nullptr ? std::optional(*field) : std::nullopt});
    }
    if (relationship != nullptr) {
      Tuple& tuple = tuples_.emplace_back(plan_.rules_.size());
      for (const auto& from : relationship->from) tuple.columns.append_range(from.path);
    } else if (rule.kind == RuleKind::kDuplicateValues &&
               ToleratesNone(rule.thresholds, rule.percent)) {
      tuples_.push_back({plan_.rules_.size(), rule.columns});
    }
    const std::string& owner = field != nullptr ? field->name : asset_.stored_name();
    Rule bound{
        .name = rule.name.empty() ? fmt::format("{}.{}", owner, Keyword(rule.kind)) : rule.name,
        .test = Skipped{.excused = true},
        .severity = rule.severity,
        .thresholds = rule.thresholds,
        .percent = rule.percent,
        .demand =
            relationship != nullptr ? DemandOf(*relationship) : std::string(Trim(rule.sql.text)),
        .asks = Asks(rule, SubjectOf(rule, field)),
        .columns = ColumnsOf(rule, relationship, field),
        .judges_deletes = judges_deletes};
    if (rule.native && rule.native->on_dataset) MakeDatasetRule(bound);
    try {
      if (auto hidden = HiddenByMask(rule, relationship, field)) {
        bound.test = *std::move(hidden);
      } else if (rule.kind == RuleKind::kDuplicateValues || !Skips(FreeName(bound.name))) {
        if (relationship != nullptr) relationships_.Bind(*relationship, field, Sql(), bound);
        if (relationship == nullptr) bound.test = MakeTest(rule, field);
      }
    } catch (const Error& error) {
      if (!std::ranges::contains(kMistakesInRules, error.code())) throw;
      findings_.Add(At(rule.sql.origin.span ? rule.sql.origin : rule.origin, error.diagnostic()));
    }
    Add(std::move(bound), rule.origin);
  }

  std::vector<std::string> ColumnsOf(const contract::Rule& rule,
                                     const contract::Relationship* relationship,
                                     const FieldRef* field) const {
    std::vector<std::string> columns;
    for (const FieldRef& column : source_.fields()) {
      const auto is_source = [&](const contract::Relationship::Reference& from) {
        const contract::Field& declared = column.field();
        return !from.path.empty() &&
               (from.path.front() == column.name ||
                from.path.front() == (from.by_id ? declared.id : declared.name));
      };
      if (Reads(rule, field, column) ||
          (relationship != nullptr && std::ranges::any_of(relationship->from, is_source))) {
        columns.push_back(column.name);
      }
    }
    return columns;
  }

  std::optional<Skipped> HiddenByMask(const contract::Rule& rule,
                                      const contract::Relationship* relationship,
                                      const FieldRef* field) const {
    if (context_.masked_input.empty() || rule.kind == RuleKind::kRowCount) return std::nullopt;
    if (rule.kind == RuleKind::kNotRunnable && relationship == nullptr) return std::nullopt;
    if (auto hidden = masked_.HidesFrom(rule.sql.text)) return hidden;
    std::vector<std::string> columns = rule.columns;
    Need need = rule.kind == RuleKind::kNullValues ? Need::kNulls : Need::kValues;
    if (relationship != nullptr || rule.kind == RuleKind::kDuplicateValues) need = Need::kEquality;
    if (relationship != nullptr) {
      for (const auto& from : relationship->from) columns.append_range(from.path);
    }
    for (const FieldRef& column : source_.fields()) {
      if (!std::ranges::contains(columns, column.name) &&
          !std::ranges::contains(columns, column.field().name)) {
        continue;
      }
      if (auto hidden = masked_.Hides(column, need)) return hidden;
    }
    return field != nullptr ? masked_.Hides(*field, need) : std::nullopt;
  }

  Test MakeTest(const contract::Rule& rule, const FieldRef* field) {
    if (rule.kind == RuleKind::kSql) return Sql().BindSql(rule, field);
    if (rule.kind == RuleKind::kNotRunnable)
      return Skipped{rule.skip_reason, /*excused=*/!contract::IsMeantForUs(rule)};
    if (rule.kind == RuleKind::kRowCount) return RowCountTest{};

    const std::vector<FieldRef> fields = field != nullptr && rule.columns.empty()
                                             ? std::vector{*field}
                                             : FindColumns(rule.columns, rule.origin);
    if (rule.kind == RuleKind::kDuplicateValues)
      return KeyTest{fields.empty() ? source_.fields() : fields};
    if (fields.size() != 1)
      return Skipped{fmt::format("{} needs exactly one property", Keyword(rule.kind)),
                     /*excused=*/findings_.has_errors()};
    switch (rule.kind) {
      case RuleKind::kNullValues:
        return OnField(fields.front(), PickNulls);
      case RuleKind::kMissingValues:
        return OnField(fields.front(),
                       Either(PickNulls, Listed(rule, fields.front(), /*pick_listed=*/true)));
      case RuleKind::kInvalidValues:
        return InvalidValuesTest(rule, fields.front());
      default:
        return Sql().BindAggregate(Keyword(rule.kind), fields.front());
    }
  }

  Test InvalidValuesTest(const contract::Rule& rule, const FieldRef& field) {
    ValueCheck check = Either(Listed(rule, field, /*pick_listed=*/false),
                              rule.pattern ? PatternCheck(*rule.pattern, findings_) : nullptr);
    if (!check) {
      return Skipped{"it gives no valid values or pattern that fit the property",
                     /*excused=*/findings_.has_errors()};
    }
    if (rule.native) check = Either(PickNulls, std::move(check));
    return OnField(field, std::move(check));
  }

  static ValueCheck Listed(const contract::Rule& rule, const FieldRef& field, bool pick_listed) {
    return rule.values ? ListedCheck(*field.caster, *rule.values, pick_listed) : nullptr;
  }

  std::vector<FieldRef> FindColumns(const std::vector<std::string>& names, const Origin& origin) {
    std::vector<FieldRef> fields;
    for (const std::string& name : names) {
      const auto found = std::ranges::find(source_.fields(), name, &FieldRef::name);
      if (found != source_.fields().end()) {
        fields.push_back(*found);
        continue;
      }
      findings_.Add(
          At(origin, {.code = codes::kNotFound,
                      .message = fmt::format("{} has no property \"{}\"", asset_.name, name),
                      .hint = "name one of its top-level properties"}));
    }
    return fields;
  }

  SqlRules& Sql() {
    if (!plan_.sql_)
      plan_.sql_ = std::make_unique<SqlRules>(contract_, asset_, source_, sql_memory_, context_);
    return *plan_.sql_;
  }

  TableKeys& Keys() {
    if (!plan_.table_keys_) {
      plan_.table_keys_ =
          std::make_unique<TableKeys>(asset_, source_, changes_, context_, sql_memory_,
                                      [&plan = plan_] { return plan.Prejudge(Round::kTableKeys); });
    }
    return *plan_.table_keys_;
  }

  Plan& plan_;
  const contract::Contract& contract_;
  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  const Changes& changes_;
  int64_t sql_memory_;
  Diagnostics& findings_;
  const Context& context_;
  MaskedInput masked_;
  RelationshipBinder relationships_;
  std::set<std::string> names_;
  std::vector<Partial> partial_;
  std::vector<Tuple> tuples_;
};

Plan::Plan(const contract::Contract& contract, const contract::Asset& asset,
           const cast::TypedSource& source, const Changes& changes, int64_t sql_memory,
           Diagnostics& findings, const Context& context)
    : source_(source),
      changes_(changes),
      context_(context),
      warns_of_undeclared_(asset.execution.schema_policy.unknown_fields ==
                           contract::SchemaPolicy::UnknownFields::kAllow) {
  Binder(*this, contract, asset, sql_memory, findings).BindAll();
}

Plan::~Plan() = default;

columnar::Rows Plan::Deletes(const cast::Batch& batch) const {
  return operations_ ? operations_->Deletes(batch) : columnar::Rows();
}

columnar::Rows Plan::Pick(size_t rule, const cast::Batch& batch, const columnar::Rows& malformed,
                          const columnar::Rows& deletes) const {
  columnar::Rows rows = std::get<RowTest>(rules_[rule].test).pick(batch);
  // A malformed record has no values, so it fails the first rule and no other.
  if (rule > 0 && !malformed.empty()) rows = columnar::Difference(rows, malformed);
  if (rules_[rule].judges_deletes || deletes.empty()) return rows;
  return columnar::Difference(rows, deletes);
}

std::unique_ptr<Verdicts> Plan::Prejudge(Round round) const {
  std::vector<size_t> judges;
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (rules_[i].round >= round || !rules_[i].quarantines()) continue;
    judges.push_back(i);
    if (const auto& prepare = std::get<RowTest>(rules_[i].test).prepare) prepare();
  }
  std::vector<int> columns(source_.fields().size());
  std::ranges::iota(columns, 0);
  const cast::TypedSource::Scan scan = source_.StartScan(columns);
  auto verdicts = std::make_unique<Verdicts>();
  RunWorkers(CoreCount(), [&](int, const std::atomic<bool>& failed) {
    const cast::TypedSource::Reader read = scan.new_reader();
    for (cast::Batch batch; !failed && read(batch);) {
      const columnar::Rows deletes = Deletes(batch);
      verdicts->deletes.Add(batch, deletes);
      for (const size_t rule : judges)
        verdicts->rejected.Add(batch, Pick(rule, batch, {}, deletes));
    }
  });
  return verdicts;
}

void Plan::NoteRejected(const cast::Batch& batch, const columnar::Rows& rows) const {
  if (sql_) sql_->rejected().Add(batch, rows);
}

RowSet* Plan::rejected() const {
  const auto leaves_out = [](const Rule& rule) {
    return rule.accepted_rows_only && std::holds_alternative<QueryTest>(rule.test);
  };
  return std::ranges::any_of(rules_, leaves_out) ? &sql_->rejected() : nullptr;
}

}  // namespace lakepact::rules
