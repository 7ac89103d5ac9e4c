#include "check/transform/flow.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "check/cast/input_spelling.h"
#include "check/cast/properties.h"
#include "check/cast/spelling.h"
#include "check/transform/decimal_points.h"
#include "check/transform/raising_rows.h"
#include "contract/epoch.h"
#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "support/base/text.h"
#include "support/sql/batch_query.h"

namespace lakepact::transform {
namespace {

using contract::TypeKind;
using sql::kPosition;
using sql::QuoteIdentifier;

constexpr std::string_view kAsideTable = "_lakepact_aside";

std::string Reference(std::string_view name) { return "source." + QuoteIdentifier(name); }

bool IsStoredAsText(const contract::Type& type) {
  return type.kind == TypeKind::kString || type.kind == TypeKind::kTime ||
         contract::IsShapeless(type);
}

Provenance ProvenanceOfSource(const SourceColumn& column) {
  if (column.has_only_json_points) return {.of_json = true};
  return {.of_input = true, .source_columns = {AsciiLower(column.name)}};
}

Guard DecimalMarkGuard(const std::string& name) {
  return {name + ".decimalMark",
          "a number, not text such as 1.255 whose point may mark the input's thousands or the "
          "decimals of SQL or JSON"};
}

}  // namespace

Flow::Flow(const contract::Asset& asset, source::Source& source, std::vector<SourceColumn> columns,
           Options options)
    : asset_(asset),
      source_(source),
      source_columns_(std::move(columns)),
      options_(std::move(options)),
      database_({.memory_limit = options_.memory_limit, .poll = options_.poll}),
      connection_(database_),
      own_names_({"source", AsciiLower(asset.execution.dataset), AsciiLower(asset.stored_name())}) {
  own_names_.erase("");
  AddSparkFunctions(connection_);
  if (options_.links != nullptr) {
    options_.links->Attach(database_, connection_);
    for (const std::string& name : options_.links->names()) {
      own_names_.erase(name);
      provenances_[name] = options_.links->ProvenanceOf(name, connection_);
    }
  }

  std::vector<Described> kept = {{std::string(kFailedRule), std::string(kText)},
                                 {std::string(kMalformed), std::string(kText)}};
  for (const contract::Field& field : asset.fields) {
    kept.push_back({field.stored_name(), std::string(kText)});
  }
  std::string definition = fmt::format("{} BIGINT", kPosition);
  for (const Described& each : kept) definition += ", " + QuoteIdentifier(each.name) + " VARCHAR";
  connection_.Execute(fmt::format("CREATE TABLE {} ({})", kAsideTable, definition));
  set_aside_.emplace(database_, source_, "_lakepact_rejects", std::string(kAsideTable), kept,
                     options_.rows_before);

  const std::string scan =
      "FROM " + database_.AddSource(SourceTable(source_, source_columns_, options_.poll));
  AddView(scan);
  actions_.push_back({.label = label_, .view = view_, .rows = scan});
  const std::vector<Described> types = Describe(connection_, scan);
  for (size_t i = 0; i < source_columns_.size(); ++i) {
    const SourceColumn& column = source_columns_[i];
    columns_.push_back({.name = column.name,
                        .sql = Reference(column.name),
                        .guess = column.guess,
                        .type = types[i].type,
                        .provenance = ProvenanceOfSource(column)});
  }
  SetAsideAs(fmt::format("CASE WHEN {} IS NULL THEN {} || '.type' ELSE {} END", kMalformed,
                         kUnreadable, QuoteText(asset.stored_name() + ".wellFormed")),
             fmt::format("coalesce({}, {}) IS NOT NULL", kMalformed, kUnreadable), kMalformed);
  std::vector<Column> cleaned = columns_;
  for (Column& column : cleaned) column.sql = WithoutNullWords(column);
  Then(std::move(cleaned), {});
}

// Steps must see a null where the casts will, also in text that no step gives a type.
std::string Flow::WithoutNullWords(const Column& column) const {
  const std::vector<std::string>& words = asset_.text_format.null_values;
  if (words.empty() || column.type != kText) return column.sql;
  return fmt::format("CASE WHEN {0} NOT IN ({1}) THEN {0} END", column.sql,
                     fmt::join(std::views::transform(words, QuoteText), ", "));
}

const Column* Flow::Find(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const Column& column : columns_) names.push_back(column.name);
  const std::optional<size_t> found = source::FindColumn(names, name);
  return found ? &columns_[*found] : nullptr;
}

const contract::Field* Flow::Declared(std::string_view name) const {
  const auto found = std::ranges::find_if(asset_.fields, [&](const contract::Field& field) {
    return EqualsIgnoreAsciiCase(field.stored_name(), name);
  });
  return found == asset_.fields.end() ? nullptr : &*found;
}

sql::RestrictedSql Flow::Parse(std::string_view text) {
  Names tables = own_names_;
  if (options_.links != nullptr) tables.merge(options_.links->names());
  return sql::ParseRestricted(connection_, text, tables);
}

void Flow::Use(std::string_view name) {
  if (const Column* const column = Find(name)) used_.insert(AsciiLower(column->name));
}

void Flow::UseAll() { uses_all_ = true; }

bool Flow::IsUsed(std::string_view name) const { return used_.contains(AsciiLower(name)); }

Column Flow::Need(std::string_view name) {
  if (Find(name) == nullptr) {
    const contract::Field* const field = Declared(name);
    if (field == nullptr) {
      std::vector<std::string_view> names;
      names.reserve(columns_.size());
      for (const Column& column : columns_) names.emplace_back(column.name);
      throw Error(codes::kInvalidSql, fmt::format("there is no column \"{}\"", name),
                  SuggestClosest(name, names));
    }
    Set({{.name = field->stored_name(),
          .sql = "CAST(NULL AS VARCHAR)",
          .provenance = {.of_input = true}}},
        {});
  }
  Use(name);
  return *Find(name);
}

Reading Flow::Read(const Column& column, contract::Field field) {
  std::string text = AsText(column.sql, column.type);
  std::string doubtful;
  const bool is_text = column.type == kText;
  if (field.name.empty()) field.name = column.name;
  if (is_text) {
    cast::Inherit(asset_.text_format, field);
    doubtful = DoubtfulPoint(text, column.provenance, field);
    text = SpeltFor(column, field);
  } else {
    CheckLinks(column, field);
    field.type.epoch = contract::EpochOf(field);
    field.spelling = {.exporter = field.spelling.exporter};
  }
  const Conversion functions =
      AddConversion(connection_, std::move(field), is_text ? options_.marks : nullptr);
  const auto call = [&](const std::string& name) {
    return name.empty() ? name : fmt::format("{}({})", name, text);
  };
  return {call(functions.cast), call(functions.fails), call(functions.drops), std::move(doubtful)};
}

void Flow::SetAsideDoubtful(const std::string& name, const std::string& doubtful) {
  if (!doubtful.empty()) SetAside(DecimalMarkGuard(name), doubtful);
}

// The text of `column`, which is about to be read as `field`, with the decimal mark of that.
std::string Flow::SpeltFor(const Column& column, const contract::Field& field) {
  CheckLinks(column, field);
  std::string text = AsText(column.sql, column.type);
  if (!cast::HasDecimalComma(field)) return text;
  if (column.provenance.is_input()) NoteReadWithCommas(column);
  return WithDecimalComma(text, column.provenance);
}

// JSON's own numbers among the source's text then need a comma too. The reader has seen to those of
// the declared number fields.
void Flow::NoteReadWithCommas(const Column& column) {
  for (SourceColumn& each : source_columns_) {
    if (!column.provenance.source_columns.contains(AsciiLower(each.name))) continue;
    const contract::Field* const declared = Declared(each.name);
    if (declared != nullptr && cast::HasDecimalComma(*declared)) continue;
    each.points = declared == nullptr ? JsonPoints::kBecomeCommas : JsonPoints::kRefused;
    each.misreads_workbooks = declared != nullptr || asset_.text_format.decimal_char != ",";
  }
}

void Flow::CheckLinks(const Column& column, const contract::Field& field) {
  const bool is_count = IsAmong(column.type, "INTEGER BIGINT") && contract::IsTemporal(field.type);
  if (column.type != kText && !is_count) return;
  for (const LinkColumn& each : column.provenance.link_columns) {
    if (!checked_links_.emplace(each, field.stored_name()).second) continue;
    options_.links->RequireSameReading(each, field, asset_.text_format, connection_);
  }
}

// Empty if the column has its type already.
std::optional<std::string> Flow::CastOf(const Column& column, std::vector<Check>* checks) {
  const contract::Field* const declared = Declared(column.name);
  if (declared == nullptr && !column.guess) return std::nullopt;
  const contract::Field field =
      declared != nullptr ? *declared : contract::Field{.type = *column.guess};
  // A count since 1970 is a spelling of its time, whether it comes as text or as a number.
  const bool comes_typed = !column.judged && !contract::EpochOf(field);
  if (column.type == kText ? IsStoredAsText(field.type) : comes_typed || column.type == "BLOB") {
    return std::nullopt;
  }
  const Reading reading = Read(column, field);
  const std::string query = fmt::format("SELECT {} FROM {} AS source", reading.value, view_);
  if (Describe(connection_, query)[0].type == column.type) return std::nullopt;
  if (checks != nullptr && declared != nullptr && !column.judged) {
    const std::string& name = field.stored_name();
    if (!reading.doubtful.empty()) checks->emplace_back(DecimalMarkGuard(name), reading.doubtful);
    checks->emplace_back(Guard{name + ".type", "a valid " + contract::Describe(field.type)},
                         reading.fails);
    if (cast::QuarantinesUnknownProperties(asset_, field)) {
      checks->emplace_back(Guard{name + ".unknownFields", std::string(cast::kNoUnknownProperties)},
                           reading.drops);
    }
  }
  return reading.value;
}

Column Flow::Typed(std::string_view name) {
  Column column = Need(name);
  std::vector<Check> checks;
  const std::optional<std::string> cast = CastOf(column, &checks);
  if (!cast) return column;
  for (const auto& [guard, failing] : checks) SetAside(guard, failing);
  Set({{.name = column.name,
        .sql = *cast,
        .origins = column.origins,
        .provenance = column.provenance}},
      {});
  return *Find(name);
}

void Flow::TypeFor(const sql::RestrictedSql& parsed,
                   const std::function<std::string(const std::string&)>& statement,
                   std::string_view rather_text) {
  if (parsed.has_wildcard) UseAll();
  // A name in the SQL may be an alias or a link's column. So absent columns are added only if the
  // statement does not bind without them.
  for (const bool add_absent : {false, true}) {
    std::map<std::string, std::string> casts;
    for (const std::string& name : parsed.names) {
      if (add_absent && Declared(name) != nullptr) Need(name);
      Use(name);
      const Column* const column = Find(name);
      if (column == nullptr) continue;
      if (auto cast = CastOf(*column, nullptr)) casts[AsciiLower(column->name)] = *std::move(cast);
    }
    std::vector<Names> left_as_text = {{AsciiLower(rather_text)}, {}};
    for (const std::string& name : std::views::keys(casts)) left_as_text.push_back({name});
    left_as_text.emplace_back(std::from_range, std::views::keys(casts));
    for (const Names& text : left_as_text) {
      std::string select;
      for (const Column& column : columns_) {
        const auto cast = casts.find(AsciiLower(column.name));
        const bool typed = cast != casts.end() && !text.contains(cast->first);
        select += fmt::format("{} AS {}, ", typed ? cast->second : column.sql,
                              QuoteIdentifier(column.name));
      }
      const std::string relation =
          fmt::format("(SELECT {}{} FROM {} AS source)", select, kPosition, view_);
      if (!Binds(connection_, Over(relation, statement(relation)))) continue;
      for (const std::string& name : std::views::keys(casts)) {
        if (!text.contains(name)) Typed(name);
      }
      return;
    }
  }
  // Nothing binds; the error is clearest with every type in place.
  for (const std::string& name : parsed.names) {
    if (Find(name) != nullptr) Typed(name);
  }
  connection_.Bind(Over(view_, statement(view_)));
}

std::string Flow::Over(const std::string& relation, std::string_view query) const {
  std::string definitions;
  for (const std::string& name : own_names_) {
    definitions +=
        fmt::format("{} {} AS NOT MATERIALIZED (SELECT * EXCLUDE ({}) FROM {})",
                    definitions.empty() ? "WITH" : ",", QuoteIdentifier(name), kPosition, relation);
  }
  return fmt::format("{} {}", definitions, query);
}

void Flow::SetAside(Guard guard, std::string_view failing) {
  SetAsideAs(QuoteText(guard.rule), failing, "NULL");
  AddGuard(std::move(guard));
}

void Flow::SetAsideRaising(Guard guard, const std::string& expression) {
  std::vector<std::string> names = {std::string(kPosition)};
  names.reserve(columns_.size() + 1);
  for (const Column& column : columns_) names.push_back(column.name);
  const RaisingRows raising(view_, std::move(names), expression);
  if (!raising.CanTell(connection_)) return;
  Action action{.label = label_,
                .rows = RaisingRows::Others(),
                .set_aside = InsertAside(QuoteText(guard.rule), "NULL", RaisingRows::kMarked,
                                         RaisingRows::kIsRaising),
                .mark = [this, raising] { return raising.Mark(database_, connection_); }};
  AddView("FROM " + view_);
  action.view = view_;
  actions_.push_back(std::move(action));
  AddGuard(std::move(guard));
}

void Flow::AddGuard(Guard guard) {
  if (std::ranges::contains(guards_, guard.rule, &Guard::rule)) return;
  guards_.push_back(std::move(guard));
}

void Flow::SetAsideAs(std::string_view rule, std::string_view failing, std::string_view text) {
  Action action{.label = label_,
                .rows = fmt::format("FROM {} AS source WHERE ({}) IS NOT TRUE", view_, failing),
                .set_aside = InsertAside(rule, text, view_, failing)};
  connection_.Bind(action.set_aside);
  AddView("FROM " + view_);
  action.view = view_;
  actions_.push_back(std::move(action));
}

std::string Flow::InsertAside(std::string_view rule, std::string_view text, std::string_view from,
                              std::string_view failing) const {
  std::string values = fmt::format("{}, {}, {}", kPosition, rule, text);
  for (const contract::Field& field : asset_.fields) {
    const Column* const column = Find(field.stored_name());
    values += ", " + (column == nullptr ? "NULL" : AsText(column->sql, column->type));
  }
  return fmt::format("INSERT INTO {} SELECT {} FROM {} AS source WHERE {}", kAsideTable, values,
                     from, failing);
}

void Flow::AddView(const std::string& query) {
  const std::string name = fmt::format("_lakepact_step_{}", ++views_);
  connection_.Execute(fmt::format("CREATE VIEW {} AS {}", name, query));
  view_ = name;
}

void Flow::Then(std::vector<Column> columns, const Shape& shape) {
  std::vector<Column> distinct;
  for (Column& column : columns) {
    const auto earlier = std::ranges::find_if(distinct, [&](const Column& each) {
      return EqualsIgnoreAsciiCase(each.name, column.name);
    });
    (earlier == distinct.end() ? distinct.emplace_back() : *earlier) = std::move(column);
  }
  if (distinct.empty()) throw Error(codes::kInvalidSql, "it leaves no column");
  std::string select;
  for (const Column& column : distinct) {
    select += fmt::format("{} AS {}, ", column.sql, QuoteIdentifier(column.name));
  }
  std::string query = fmt::format("SELECT {}{} AS {} FROM {} AS source {}", select,
                                  shape.position.empty() ? Reference(kPosition) : shape.position,
                                  kPosition, shape.from.empty() ? view_ : shape.from, shape.tail);
  // The definitions name the view again, and a chain of them would take ever longer to bind.
  if (!Binds(connection_, query) || !shape.from.empty()) query = Over(view_, query);
  const std::vector<Described> types = Describe(connection_, query);
  if (types.size() != distinct.size() + 1) {
    throw Error(codes::kInvalidSql, "an expression gives several columns");
  }
  AddView(query);
  if (shape.counted) actions_.push_back({.label = label_, .view = view_, .rows = query});
  columns_ = std::move(distinct);
  provenances_[""].clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    Column& column = columns_[i];
    column.sql = Reference(column.name);
    column.type = types[i].type;
    column.provenance = AsType(std::move(column.provenance), column.type);
    provenances_[""][AsciiLower(column.name)] = column.provenance;
    column.origins.insert(AsciiLower(column.name));
    lineage_[AsciiLower(column.name)].insert(column.origins.begin(), column.origins.end());
  }
}

void Flow::Set(const std::vector<Column>& columns, const Shape& shape) {
  std::vector<Column> all = columns_;
  all.append_range(columns);
  Then(std::move(all), shape);
}

// The casts after a checkpoint read all text as the input spells it.
void Flow::PrepareForRules(Column column) {
  const contract::Field* const field = Declared(column.name);
  if (field == nullptr) return;
  if (!column.type.contains(kText) && column.type != "JSON") return CheckLinks(column, *field);
  for (SourceColumn& each : source_columns_) {
    each.is_stored_as_text |= IsStoredAsText(field->type) &&
                              column.provenance.source_columns.contains(AsciiLower(each.name));
  }
  const std::string text = AsText(column.sql, column.type);
  SetAsideDoubtful(field->stored_name(), DoubtfulPoint(text, column.provenance, *field));
  column.sql = SpeltFor(column, *field);
  if (column.sql == text) return;
  column.provenance = {.of_input = true};
  Set({column}, {});
}

StoredRows& Flow::Checkpoint() {
  for (const Column& column : std::vector(columns_)) PrepareForRules(column);
  std::vector<Described> described;
  described.reserve(columns_.size());
  for (Column& column : columns_) {
    described.push_back({column.name, column.type});
    column.judged = true;
  }
  StoredRows& rows = checkpoints_.emplace_back(database_, source_, view_ + "_kept", view_,
                                               std::move(described), options_.rows_before);
  actions_.push_back({.label = "running the transformations", .checkpoint = &rows});
  AddView(rows.Remaining());
  return rows;
}

void Flow::Advance() {
  if (reached_ != nullptr) rows_ = reached_->remaining_rows();
  for (SourceColumn& column : source_columns_) {
    column.wanted = uses_all_ || IsUsed(column.name) || Declared(column.name) != nullptr;
  }
  for (bool done = false; !done; actions_.pop_front()) {
    options_.poll();
    const Action& action = actions_.front();
    try {
      Run(action);
    } catch (const Error& error) {
      if (error.code() != codes::kQueryFailed && error.code() != codes::kSqlLimit) throw;
      throw Error(error.code(), fmt::format("{}: {}", action.label, error.what()),
                  error.diagnostic().hint);
    }
    done = action.checkpoint != nullptr;
  }
}

void Flow::Run(const Action& action) {
  const std::string spent = table_;
  if (action.checkpoint != nullptr) {
    reached_ = action.checkpoint;
    reached_->Fill();
    table_.clear();
  } else {
    if (action.mark && !action.mark()) return;
    if (!action.set_aside.empty()) {
      const int64_t set_aside = Count(action.set_aside);
      if (set_aside == 0) return;
      rows_ -= set_aside;
    }
    table_ = action.view + "_rows";
    const int64_t rows = Count(fmt::format("CREATE TABLE {} AS {}", table_, action.rows));
    connection_.Execute(fmt::format("CREATE OR REPLACE VIEW {} AS FROM {}", action.view, table_));
    if (action.mark) RaisingRows::Unmark(connection_);
    if (spent.empty() && reached_ == nullptr) counts_.read = rows_ = rows;
    counts_.changes[action.label] += rows - rows_;
    rows_ = rows;
  }
  if (!spent.empty()) connection_.Execute("DROP TABLE " + spent);
}

// The number of rows that a statement writes.
int64_t Flow::Count(const std::string& statement) {
  int64_t count = 0;
  sql::ForEachPosition(connection_, statement, [&](int64_t written) { count = written; });
  return count;
}

}  // namespace lakepact::transform
