#include "front/tables/run_tables.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "front/tables/run_history.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/status.h"

namespace lakepact::app {
namespace {

using pipeline::Outcome;
using pipeline::RecordedRun;
using pipeline::RuleResult;

struct RunTableRow {
  const RecordedRun& run;
  // Null in `$runs`.
  const RuleResult* rule = nullptr;
};

// A time is an integer of microseconds.
using RunCell = std::variant<std::monostate, int64_t, double, bool, std::string>;

struct RunColumn {
  std::shared_ptr<arrow::Field> field;
  RunCell (*cell)(const RunTableRow&);
};

RunCell TextOrNull(std::string_view text) {
  return text.empty() ? RunCell() : RunCell(std::string(text));
}

RunCell IntegerOrNull(std::optional<int64_t> number, int64_t factor = 1) {
  return number ? RunCell(*number * factor) : RunCell();
}

template <int64_t Outcome::* kCount>
RunCell CountOfRun(const RunTableRow& row) {
  return row.run.outcome ? RunCell(*row.run.outcome.*kCount) : RunCell();
}

template <pipeline::Status kStatus>
RunCell RulesWith(const RunTableRow& row) {
  if (!row.run.outcome) return {};
  return int64_t{std::ranges::count(row.run.outcome->rules, kStatus, &RuleResult::status)};
}

// An early version kept the results of queries too, which may be values from the data.
RunCell MeasureOfRule(const RunTableRow& row) {
  const RuleResult& rule = *row.rule;
  const bool is_count = rule.unit == "rows" || rule.unit == "percent";
  const auto number = is_count && rule.value ? Number::Parse(*rule.value) : std::nullopt;
  return number ? RunCell(number->ToDouble()) : RunCell();
}

std::vector<RunColumn> ColumnsOfRunTable(RunTableName::Kind kind) {
  using arrow::field;
  using Row = const RunTableRow&;
  const auto& text = arrow::utf8();
  const auto& integer = arrow::int64();
  const auto time = arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
  std::vector<RunColumn> columns = {
      {field("run_id", text), [](Row row) { return TextOrNull(row.run.id); }},
      {field("state", text), [](Row row) { return TextOrNull(RunStateName(row.run.state)); }},
      {field("ended_at", time), [](Row row) { return IntegerOrNull(row.run.ended_ms, 1000); }}};
  if (kind == RunTableName::Kind::kRules) {
    columns.insert(
        columns.end(),
        {{field("rule", text), [](Row row) { return TextOrNull(row.rule->name); }},
         {field("status", text), [](Row row) { return TextOrNull(StatusName(row.rule->status)); }},
         {field("value", arrow::float64()), MeasureOfRule},
         {field("unit", text), [](Row row) { return TextOrNull(row.rule->unit); }},
         {field("expected", text), [](Row row) { return TextOrNull(row.rule->expected); }},
         {field("quarantines", arrow::boolean()),
          [](Row row) { return RunCell(row.rule->quarantines); }}});
    return columns;
  }
  columns.insert(
      columns.end(),
      {{field("started_at", time), [](Row row) { return IntegerOrNull(row.run.started_ms, 1000); }},
       {field("duration_ms", integer), [](Row row) { return IntegerOrNull(row.run.duration_ms); }},
       {field("snapshot_id", integer), [](Row row) { return IntegerOrNull(row.run.snapshot_id); }},
       {field("contract", text), [](Row row) { return TextOrNull(row.run.contract); }},
       {field("contract_version", text),
        [](Row row) { return TextOrNull(row.run.contract_version); }},
       {field("rows_read", integer), CountOfRun<&Outcome::rows_read>},
       {field("rows_accepted", integer), CountOfRun<&Outcome::rows_accepted>},
       {field("rows_quarantined", integer), CountOfRun<&Outcome::rows_quarantined>},
       {field("rows_removed", integer), CountOfRun<&Outcome::rows_removed>},
       {field("rows_added", integer), CountOfRun<&Outcome::rows_added>},
       {field("bytes_read", integer), [](Row row) { return IntegerOrNull(row.run.bytes_read); }},
       {field("bytes_written", integer),
        [](Row row) { return IntegerOrNull(row.run.bytes_written); }},
       {field("rules_failed", integer), RulesWith<pipeline::Status::kFailed>},
       {field("rules_warned", integer), RulesWith<pipeline::Status::kWarned>},
       {field("errors", text),
        [](Row row) { return TextOrNull(fmt::to_string(fmt::join(row.run.errors, ", "))); }}});
  return columns;
}

arrow::Status AppendRunCell(const RunCell& cell, arrow::ArrayBuilder& builder) {
  if (const auto* const integer = std::get_if<int64_t>(&cell)) {
    return builder.type()->id() == arrow::Type::TIMESTAMP
               ? static_cast<arrow::TimestampBuilder&>(builder).Append(*integer)
               : static_cast<arrow::Int64Builder&>(builder).Append(*integer);
  }
  if (const auto* const number = std::get_if<double>(&cell)) {
    return static_cast<arrow::DoubleBuilder&>(builder).Append(*number);
  }
  if (const auto* const flag = std::get_if<bool>(&cell)) {
    return static_cast<arrow::BooleanBuilder&>(builder).Append(*flag);
  }
  if (const auto* const text = std::get_if<std::string>(&cell)) {
    return static_cast<arrow::StringBuilder&>(builder).Append(*text);
  }
  return builder.AppendNull();
}

std::shared_ptr<arrow::Schema> SchemaOfRunColumns(const std::vector<RunColumn>& columns) {
  arrow::FieldVector fields;
  fields.reserve(columns.size());
  for (const RunColumn& column : columns) fields.push_back(column.field);
  return arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::RecordBatch> BatchOfRuns(const std::vector<RecordedRun>& runs,
                                                RunTableName::Kind kind,
                                                const std::vector<RunColumn>& columns) {
  std::vector<RunTableRow> rows;
  for (const RecordedRun& run : runs) {
    if (kind == RunTableName::Kind::kRuns) {
      rows.push_back({run});
    } else if (run.outcome) {
      for (const RuleResult& rule : run.outcome->rules) rows.push_back({run, &rule});
    }
  }
  arrow::ArrayVector arrays;
  arrays.reserve(columns.size());
  for (const RunColumn& column : columns) {
    const auto builder = columnar::Unwrap(arrow::MakeBuilder(column.field->type()));
    for (const RunTableRow& row : rows) columnar::Check(AppendRunCell(column.cell(row), *builder));
    arrays.push_back(columnar::Unwrap(builder->Finish()));
  }
  return arrow::RecordBatch::Make(SchemaOfRunColumns(columns), std::ssize(rows), std::move(arrays));
}

// The readers of one scan share it, and each takes the next page.
struct RunTableScan {
  std::shared_ptr<arrow::RecordBatch> Next() {
    for (size_t page = next_page++; page < pages->size(); page = next_page++) {
      auto batch = BatchOfRuns((*pages)[page](), kind, columns);
      if (batch->num_rows() > 0) return batch;
    }
    return nullptr;
  }

  std::shared_ptr<const std::vector<RunPage>> pages;
  RunTableName::Kind kind = RunTableName::Kind::kRuns;
  std::vector<RunColumn> columns;
  std::atomic<size_t> next_page = 0;
};

}  // namespace

std::optional<RunTableName> RunTableName::Parse(std::string_view name) {
  const size_t dollar = name.rfind('$');
  if (dollar == name.npos) return std::nullopt;
  const std::string table(name.substr(0, dollar));
  const std::string ending = AsciiLower(name.substr(dollar + 1));
  if (ending == "runs") return RunTableName{table, Kind::kRuns};
  if (ending == "rules") return RunTableName{table, Kind::kRules};
  throw Error(codes::kNotFound, fmt::format("there is no table {}", name),
              fmt::format("the runs of a table are in {0}$runs and {0}$rules", table));
}

sql::QueryTable OpenRunTable(FileSystem& fs, const table::Location& location,
                             RunTableName::Kind kind) {
  const auto pages = std::make_shared<const std::vector<RunPage>>(ReadRunPages(fs, location));
  const std::vector<RunColumn> all = ColumnsOfRunTable(kind);
  const auto start = [pages, kind, all](const std::vector<int>& chosen, const Predicate&) {
    const auto scan = std::make_shared<RunTableScan>();
    scan->pages = pages;
    scan->kind = kind;
    scan->columns.reserve(chosen.size());
    for (const int column : chosen) scan->columns.push_back(all.at(column));
    return [scan] { return sql::BatchReader([scan] { return scan->Next(); }); };
  };
  return {.schema = SchemaOfRunColumns(all), .scan = start};
}

}  // namespace lakepact::app
