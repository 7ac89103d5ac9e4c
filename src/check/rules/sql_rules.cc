#include "check/rules/sql_rules.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "check/dialect/translate.h"
#include "check/rules/placeholders.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/sql/batch_query.h"
#include "support/sql/find_trend.h"
#include "support/sql/raising_rows.h"
#include "support/sql/row_parts.h"
#include "support/sql/syntax.h"

namespace lakepact::rules {
namespace {

using sql::kPosition;
using sql::QuoteIdentifier;
using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

sql::NumberedRows Numbered(const cast::Batch& batch) {
  return {.count = batch.rows(),
          .column = [&batch](int index) { return batch.columns[index].values; },
          .first_position = batch.first_position()};
}

RecordBatchPtr RowsWithout(const RecordBatchPtr& rows, const columnar::Rows& dropped) {
  if (dropped.empty()) return rows;
  const columnar::ArrayPtr filter = columnar::AllBut(dropped, rows->num_rows());
  arrow::ArrayVector arrays = rows->columns();
  for (columnar::ArrayPtr& array : arrays) array = columnar::Keep(array, filter);
  return arrow::RecordBatch::Make(rows->schema(), rows->num_rows() - std::ssize(dropped), arrays);
}

// What `query` picks once `dropped` are left out of `rows`, counted as in `rows`.
columnar::Rows PickAmongOthers(sql::BatchQuery& query, const sql::NumberedRows& rows,
                               const columnar::Rows& dropped) {
  const columnar::Rows others = columnar::Difference(
      columnar::Rows(std::from_range, std::views::iota(0, static_cast<int32_t>(rows.count))),
      dropped);
  if (others.empty()) return {};
  const columnar::ArrayPtr filter = columnar::AllBut(dropped, rows.count);
  columnar::Rows picked = query.Pick({.count = std::ssize(others), .column = [&](int index) {
                                        return columnar::Keep(rows.column(index), filter);
                                      }});
  for (int32_t& row : picked) row = others[row];
  return picked;
}

sql::TableSource WholeInput(const cast::TypedSource& source, const RowSet* const& hidden,
                            const std::shared_ptr<arrow::Schema>& schema) {
  const auto start = [&source, &hidden, schema](const std::vector<int>& columns) {
    std::vector<int> fields = columns;
    std::erase(fields, schema->num_fields() - 1);
    return [scan = source.StartScan(fields), hidden, schema, columns]() -> sql::BatchReader {
      return [read = scan.new_reader(), hidden, schema, columns]() -> RecordBatchPtr {
        for (cast::Batch batch; read(batch);) {
          const columnar::Rows dropped = hidden != nullptr ? hidden->In(batch) : columnar::Rows();
          if (std::ssize(dropped) == batch.rows()) continue;
          return RowsWithout(Numbered(batch).Project(*schema, columns), dropped);
        }
        return nullptr;
      };
    };
  };
  return {.schema = schema, .scan = start, .threads = CoreCount()};
}

std::shared_ptr<arrow::Schema> NumberedSchema(const cast::TypedSource& source) {
  arrow::FieldVector fields;
  for (const cast::FieldRef& field : source.fields()) {
    fields.push_back(arrow::field(field.name, field.caster->stored_type()));
  }
  return sql::NumberedSchema(std::move(fields));
}

// Times are stored as text, but SQL should compare them as times.
std::string SelectColumn(const contract::Field& field) {
  const bool is_time = field.type.kind == contract::TypeKind::kTime;
  return fmt::format("{0}{1} AS {0}, ", QuoteIdentifier(field.stored_name()),
                     is_time ? "::TIME" : "");
}

class NoOtherAssets final : public OtherAssets {
  std::expected<const contract::Contract*, std::string> OpenContract(
      const std::string& file) override {
    return std::unexpected(fmt::format("{} is not part of this run", file));
  }
  std::expected<sql::TableSource, std::string> Rows(const contract::Contract&,
                                                    const contract::Asset& asset,
                                                    const Columns&) override {
    return std::unexpected(fmt::format("the asset \"{}\" is not part of this run", asset.name));
  }
  std::optional<sql::TableSource> EarlierRows(const Columns&) override { return std::nullopt; }
};

OtherAssets& OthersIn(const Context& context) {
  static NoOtherAssets none;
  return context.others != nullptr ? *context.others : none;
}

}  // namespace

bool HoldsMask(const contract::Field& field) {
  return field.mask != contract::Mask::kNone || std::ranges::any_of(field.type.children, HoldsMask);
}

sql::TableSource AsTable(const cast::TypedSource& source) {
  static constexpr const RowSet* kNothingHidden = nullptr;
  return WholeInput(source, kNothingHidden, NumberedSchema(source));
}

SqlRules::SqlRules(const contract::Contract& contract, const contract::Asset& asset,
                   const cast::TypedSource& source, int64_t memory_limit, const Context& context)
    : contract_(contract),
      asset_(asset),
      source_(source),
      others_(OthersIn(context)),
      schema_(NumberedSchema(source)),
      attached_({AsciiLower(asset.stored_name()), AsciiLower(asset.name)}),
      database_({.memory_limit = memory_limit, .poll = [&source] { source.ThrowIfCancelled(); }}),
      connection_(database_),
      whole_input_(database_.AddSource(WholeInput(source, hidden_, schema_))) {
  if (asset.execution.declared.has_value()) {
    attached_.insert({"source", AsciiLower(asset.execution.dataset)});
  }
  attached_.erase("");
  for (const std::string& name : attached_) {
    connection_.Execute(fmt::format("CREATE VIEW {} AS {}", QuoteIdentifier(name),
                                    Relation(whole_input_, /*numbered=*/false)));
  }
  if (context.attach_links) {
    context.attach_links(database_, connection_);
    for (const contract::Link& link : asset.execution.links)
      attached_.insert(AsciiLower(link.name));
  }
  known_tables_ = attached_;
  for (const contract::Asset& each : contract.assets) {
    known_tables_.insert({AsciiLower(each.stored_name()), AsciiLower(each.name)});
  }
  for (const std::string& name : context.masked_elsewhere) confidential_.insert(AsciiLower(name));
  for (const cast::FieldRef& field : source.fields()) {
    if (field.IsConfidential()) confidential_.insert(AsciiLower(field.name));
  }
}

const contract::Asset* SqlRules::FindAsset(const std::string& name) const {
  const auto found = std::ranges::find_if(contract_.assets, [&](const contract::Asset& each) {
    return AsciiLower(each.name) == name || AsciiLower(each.stored_name()) == name;
  });
  return found == contract_.assets.end() ? nullptr : &*found;
}

std::optional<Skipped> SqlRules::AttachAssets(const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (attached_.contains(name)) continue;
    if (std::optional<Skipped> skipped = AttachAsset(name)) return skipped;
  }
  return std::nullopt;
}

std::optional<Skipped> SqlRules::AttachAsset(const std::string& name) {
  const contract::Asset* const other = FindAsset(name);
  OtherAssets::Columns columns;
  for (const contract::Field& field : other->fields) {
    columns.push_back(&field);
    if (HoldsMask(field)) confidential_.insert(AsciiLower(field.stored_name()));
  }
  if (columns.empty()) return Skipped{fmt::format("\"{}\" declares no columns", other->name)};
  auto rows = others_.Rows(contract_, *other, columns);
  if (!rows) return Skipped{rows.error()};
  connection_.Execute(fmt::format("CREATE VIEW {} AS {}", QuoteIdentifier(name),
                                  AddRelation(*std::move(rows), columns)));
  attached_.insert(name);
  return std::nullopt;
}

std::string SqlRules::AddRelation(sql::TableSource rows, const OtherAssets::Columns& columns) {
  std::string list;
  for (const contract::Field* field : columns) list += SelectColumn(*field);
  return fmt::format("SELECT {}FROM {}", list, database_.AddSource(std::move(rows)));
}

std::string SqlRules::PhysicalType(const std::string& table, const std::string& column) const {
  const contract::Asset* const asset = FindAsset(table);
  if (asset == nullptr) return "";
  const auto field = std::ranges::find(asset->fields, column, &contract::Field::stored_name);
  return field == asset->fields.end() ? "" : field->physical_type;
}

std::expected<std::string, Skipped> SqlRules::Translate(const contract::Rule& rule,
                                                        const cast::FieldRef* field) {
  const std::vector<std::string> property =
      field != nullptr ? NamePath(*field) : std::vector<std::string>();
  contract::SqlDialect written_in = contract::DialectOf(contract_, rule);
  if (written_in.system == contract::System::kDuckDb) {
    return FillPlaceholders(rule.sql.text, asset_.stored_name(), property);
  }
  const dialect::Tables tables{.known = known_tables_,
                               .own = AsciiLower(asset_.stored_name()),
                               .own_synonym = AsciiLower(asset_.name),
                               .physical_type = std::bind_front(&SqlRules::PhysicalType, this)};
  const dialect::Statement statement(
      rule.sql.text, std::move(written_in),
      [&](std::string_view word) {
        return ResolvePlaceholder(word, asset_.stored_name(), property);
      },
      tables);
  if (std::optional<Skipped> skipped = AttachAssets(statement.tables_read())) {
    return std::unexpected(*std::move(skipped));
  }
  return statement.Translate(engine_);
}

Test SqlRules::BindSql(const contract::Rule& rule, const cast::FieldRef* field) {
  const std::expected<std::string, Skipped> text = Translate(rule, field);
  if (!text) return text.error();
  const sql::RestrictedSql parsed = sql::ParseRestricted(connection_, *text, known_tables_);
  if (std::optional<Skipped> skipped = AttachAssets(parsed.tables)) return *std::move(skipped);
  const bool on_dataset = rule.native && rule.native->on_dataset;
  const bool on_rows = rule.native && !on_dataset;
  if (on_rows && parsed.is_query) {
    throw Error(codes::kInvalidSql, "a row rule is a condition on one row, not a query",
                "move it to dataset_rules");
  }
  if (!parsed.is_query &&
      (on_rows || (!on_dataset && rule.thresholds.empty() && !AggregatesRows(parsed.text)))) {
    return BindPredicate(parsed, /*null_passes=*/!on_rows);
  }
  QueryTest test = parsed.is_query ? BindQuery(parsed.text, MayReveal(parsed), on_dataset)
                                   : Measure(parsed.text, MayReveal(parsed), on_dataset);
  // More rows of the input change nothing in a query on other assets.
  const auto is_other_asset = [&](const std::string& table) {
    const contract::Asset* const asset = FindAsset(table);
    return asset != nullptr && asset->name != asset_.name;
  };
  if (!parsed.is_query || !std::ranges::all_of(parsed.tables, is_other_asset)) {
    test.trend = parsed.trend;
  }
  return test;
}

QueryTest SqlRules::Measure(const std::string& aggregate, bool confidential,
                            bool accepted_rows_only) {
  const std::string query =
      fmt::format("SELECT ({}) FROM {}", aggregate, QuoteIdentifier(asset_.stored_name()));
  QueryTest test = BindQuery(query, confidential, accepted_rows_only);
  test.trend = sql::FindTrend(sql::ParseSelect(connection_, query));
  return test;
}

Test SqlRules::BindAggregate(std::string_view function, const cast::FieldRef& field) {
  std::string column;
  for (const std::string& name : NamePath(field)) {
    column += (column.empty() ? "" : ".") + QuoteIdentifier(name);
  }
  if (column.empty()) return Skipped{"it cannot measure values inside an array or a map"};
  // A 32-bit float counts as its shortest spelling.
  const contract::Type& type = field.field().type;
  if (type.kind == contract::TypeKind::kFloat && type.bits == 32) column += "::VARCHAR::DOUBLE";
  return Measure(fmt::format("{}({})", function, column), field.IsConfidential(),
                 /*accepted_rows_only=*/false);
}

// Such as `count(*) > 0`, which has one value for the table and none for a row.
bool SqlRules::AggregatesRows(const std::string& expression) {
  const auto binds = [&](std::string_view beside) {
    try {
      return connection_.Bind(fmt::format("SELECT ({}){} FROM {}", expression, beside,
                                          QuoteIdentifier(asset_.stored_name()))) > 0;
    } catch (const Error& error) {
      if (error.code() != codes::kInvalidSql) throw;
      return false;
    }
  };
  return !binds(", *") && binds("");
}

QueryTest SqlRules::BindQuery(const std::string& query, bool confidential,
                              bool accepted_rows_only) {
  if (const int columns = connection_.Bind(query); columns != 1) {
    throw Error(codes::kInvalidSql, fmt::format("the query gives {} columns", columns),
                "make it give one value, such as a COUNT(*)");
  }
  const auto measure = [this, query, accepted_rows_only] {
    hidden_ = accepted_rows_only ? &rejected_ : nullptr;
    std::optional<std::string> value;
    const std::string as_text = fmt::format("SELECT CAST(#1 AS VARCHAR) FROM ({}) LIMIT 2", query);
    int64_t rows = 0;
    connection_.Query(as_text, {}, [&](const arrow::RecordBatch& batch) {
      rows += batch.num_rows();
      if (batch.column(0)->IsValid(0)) value = columnar::ValueBytes(*batch.column(0))[0];
      return true;
    });
    if (rows > 1) throw Error(codes::kQueryFailed, "the query gave several rows, not one value");
    return value;
  };
  return {.measure = measure, .confidential = confidential};
}

Test SqlRules::BindPredicate(const sql::RestrictedSql& predicate, bool null_passes) {
  const std::string passes =
      fmt::format("coalesce(CAST(({}) AS BOOLEAN), {})", predicate.text, null_passes);
  connection_.Bind(FailingRowsQuery(whole_input_, passes));
  return predicate.looks_at_other_rows ? WholeInputPredicate(passes) : EachBatchPredicate(passes);
}

RowTest SqlRules::EachBatchPredicate(const std::string& condition) {
  const auto query = std::make_shared<sql::BatchQuery>(
      database_, schema_,
      [this, condition](const std::string& scan) { return FailingRowsQuery(scan, condition); });
  const auto pick = [this, query, condition](const cast::Batch& batch) {
    const sql::NumberedRows rows = Numbered(batch);
    columnar::Rows raising;
    try {
      return query->Pick(rows);
    } catch (const Error& error) {
      if (error.code() != codes::kQueryFailed) throw;
      query->With(rows, [&](sql::Connection& connection, const std::string& scan) {
        for (const int64_t position : FindRaising(connection, scan, condition)) {
          raising.push_back(static_cast<int32_t>(position - rows.first_position));
        }
      });
      if (raising.empty()) throw;
    }
    return columnar::Union(raising, PickAmongOthers(*query, rows, raising));
  };
  return {.pick = pick};
}

// The rows on which the condition's own part raises an error fail, and its subqueries and windows
// then do not see them.
RowTest SqlRules::WholeInputPredicate(const std::string& condition) {
  RowTest test = BindPositions(FailingRowsQuery(whole_input_, condition));
  test.prepare = [this, condition, failing = test.prepared, find = std::move(test.prepare)] {
    try {
      find();
    } catch (const Error& error) {
      if (error.code() != codes::kQueryFailed) throw;
      const std::optional<std::string> own = sql::OwnRowPart(connection_, condition);
      if (!own) throw;
      for (const int64_t row : FindRaising(connection_, whole_input_, *own)) failing->Add(row);
      hidden_ = failing.get();
      find();
      hidden_ = nullptr;
    }
  };
  return test;
}

std::vector<int64_t> SqlRules::FindRaising(sql::Connection& connection, const std::string& scan,
                                           const std::string& expression) const {
  return sql::FindRaisingRows(connection,
                              {.query = Relation(scan, /*numbered=*/true),
                               .alias = asset_.stored_name(),
                               .columns = schema_->field_names(),
                               .id = std::string(kPosition)},
                              expression);
}

RowTest SqlRules::BindPositions(const std::string& query) {
  connection_.Bind(query);
  const auto failing = std::make_shared<RowSet>();
  return {.pick = [failing](const cast::Batch& batch) { return failing->In(batch); },
          .prepare =
              [this, failing, query] {
                ForEachPosition(connection_, query,
                                [&](int64_t position) { failing->Add(position); });
              },
          .prepared = failing};
}

std::string SqlRules::FailingRowsQuery(const std::string& scan,
                                       const std::string& condition) const {
  return fmt::format("SELECT #1 FROM (SELECT {}, {} FROM ({}) AS {}) WHERE #2 IS NOT TRUE",
                     kPosition, condition, Relation(scan, /*numbered=*/true),
                     QuoteIdentifier(asset_.stored_name()));
}

std::string SqlRules::Relation(const std::string& scan, bool numbered) const {
  std::string columns;
  for (const cast::FieldRef& field : source_.fields()) columns += SelectColumn(field.field());
  return fmt::format("SELECT {}{} FROM {}", columns, numbered ? kPosition : "", scan);
}

// Empty for a field inside an array or a map, which SQL cannot name.
std::vector<std::string> SqlRules::NamePath(const cast::FieldRef& field) const {
  const contract::Field* current = &source_.fields()[field.path.front()].field();
  std::vector<std::string> names = {current->stored_name()};
  for (size_t level = 1; level < field.path.size(); ++level) {
    if (current->type.kind != contract::TypeKind::kObject) return {};
    current = &current->type.children[field.path[level]];
    names.push_back(current->stored_name());
  }
  return names;
}

bool SqlRules::MayReveal(const sql::RestrictedSql& parsed) const {
  return !parsed.only_counts && std::ranges::any_of(confidential_, [&](const std::string& name) {
    return parsed.has_wildcard || parsed.names.contains(name);
  });
}

}  // namespace lakepact::rules
