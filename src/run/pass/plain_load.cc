#include "run/pass/plain_load.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <mutex>

#include "formats/input/columns.h"
#include "run/pass/absent_columns.h"
#include "run/pass/columns.h"
#include "run/pass/decimal_mark.h"
#include "run/pass/job.h"
#include "run/pass/load.h"
#include "run/pass/output_rows.h"
#include "schemas/arrow/types.h"
#include "sources/checkpoint/intake.h"
#include "support/columnar/status.h"

namespace lakepact::pipeline {
namespace {

bool HasNarrowInteger(const DataType& type) {
  return type.root == TypeRoot::kTinyInt || type.root == TypeRoot::kSmallInt ||
         std::ranges::any_of(type.children, HasNarrowInteger, &DataField::type);
}

// The cast gives integers at least 32 bits, and has checked their range.
std::shared_ptr<arrow::RecordBatch> Narrowed(std::shared_ptr<arrow::RecordBatch> rows,
                                             const std::vector<DataField>& fields) {
  for (int i = 0; i < std::ssize(fields); ++i) {
    if (!HasNarrowInteger(fields[i].type)) continue;
    const columnar::TypePtr type = ToArrowType(fields[i].type);
    const columnar::ArrayPtr narrow = columnar::TryCast(rows->column(i), type);
    if (!narrow) {
      throw Error(codes::kSchemaMismatch, fmt::format("\"{}\" holds a value that is no {}",
                                                      fields[i].name, ToString(fields[i].type)));
    }
    rows = columnar::Unwrap(rows->SetColumn(i, arrow::field(fields[i].name, type), narrow));
  }
  return rows;
}

// Rewords findings about a contract's columns for a table's. An unknown column becomes an error,
// since a write without a contract must not drop values.
void Restate(const Diagnostics& said, Diagnostics& findings) {
  for (Diagnostic finding : said.all()) {
    if (const size_t at = finding.message.find("the contract"); at != std::string::npos) {
      finding.message.replace(at, std::string_view("the contract").size(), "the table");
    }
    if (finding.code == codes::kUnknownColumn) {
      finding.severity = Severity::kError;
      finding.hint = "remove it from the data, or add it with: lakepact table alter --add-column";
    } else if (const size_t at = finding.hint.find(" (in a contract:"); at != std::string::npos) {
      finding.hint.resize(at);
    } else if (finding.hint.contains("contract")) {
      finding.hint = finding.code == codes::kMissingColumn
                         ? "add the column to the data"
                         : "with `lakepact run` and a contract: " + finding.hint;
    }
    findings.Add(std::move(finding));
  }
}

void ExplainRejections(const Outcome& outcome, Diagnostics& findings) {
  for (const RuleResult& rule : outcome.rules) {
    if (rule.status != Status::kFailed || rule.examples.empty()) continue;
    findings.Add({.code = codes::kSchemaMismatch,
                  .message = fmt::format(
                      "{} {} {} ({}), first row {} of {}", rule.value.value_or(""),
                      rule.value == "1" ? "row fails" : "rows fail", rule.name, rule.expected,
                      rule.examples.front().row, rule.examples.front().source),
                  .hint = "fix the data, or use `lakepact run`, which quarantines such rows"});
  }
}

}  // namespace

bool MayLackColumns(const source::Source& source, const std::vector<DataField>& fields) {
  return std::ranges::any_of(source.inputs(), [&](const source::Input& input) {
    return input.records_may_lack() || std::ranges::any_of(fields, [&](const DataField& field) {
             return !source::FindColumn(input.columns, field.name);
           });
  });
}

int64_t LoadPlain(source::Source& source, const PlainOptions& options, const RowSink::Output& write,
                  Diagnostics& findings) {
  contract::Asset asset{
      .name = "input", .fields = options.masked_fields, .primary_key = options.primary_keys};
  static_cast<contract::InputSpelling&>(asset.text_format) = options.spelling;
  const contract::Contract contract;
  Diagnostics at_binding;
  const Job job(contract, asset, source,
                {.ignored_columns = table::NamesOf(options.partitions),
                 .changes = {.op_column = options.op_column,
                             .order_columns = options.order_columns,
                             .has_winner = true,
                             .spelled_columns = options.spelled_columns},
                 .had_decimal_commas = options.properties->contains(table::kDecimalProperty) &&
                                       options.properties->at(table::kDecimalProperty) == ",",
                 .progress = options.progress,
                 .cancelled = options.cancelled},
                at_binding);
  Restate(at_binding, findings);
  if (findings.has_errors()) return 0;
  const AbsentColumns absent(job);
  std::atomic<bool> rejected = false;
  Diagnostics in_pass;
  std::mutex mutex;
  NotedHashes hashes;
  const size_t hashes_to_note = options.secrets->hashes_to_note();
  std::vector<JobCounts> counts;
  counts.push_back(job.Count([&](const cast::Batch& batch, const Verdict& verdict) {
    if (!verdict.rejected.empty()) rejected = true;
    if (rejected || batch.rows() == 0) return;
    if (hashes_to_note > 0) {
      const std::scoped_lock lock(mutex);
      if (hashes.salted.size() < hashes_to_note) hashes.Add(job.source().fields(), batch);
    }
    table::BatchRole role = RoleOf(batch, verdict);
    role.absent = absent.In(batch, verdict);
    write(Narrowed(AcceptedRows(job.stored_fields(), batch, verdict), options.fields), role);
  }));
  const Outcome outcome = job.Settle(std::move(counts), in_pass);
  if (!in_pass.has_errors() && !rejected) NoteDecimalMark(job, *options.properties, in_pass);
  source::NoteUnpacked(source.inputs(), *options.properties);
  Restate(in_pass, findings);
  ExplainRejections(outcome, findings);
  if (!findings.has_errors()) options.secrets->RequireSameSalt(hashes);
  return outcome.rows_read;
}

}  // namespace lakepact::pipeline
