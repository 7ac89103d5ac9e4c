#include "check/rules/merged_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "check/rules/key_bounds.h"
#include "check/rules/key_column.h"
#include "check/rules/lacking.h"
#include "check/rules/read_columns.h"
#include "check/rules/row_tables.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/sql/batch_query.h"

namespace lakepact::rules {
namespace {

using columnar::ArrayPtr;
using columnar::Difference;
using columnar::Rows;
using columnar::Union;
using contract::Mask;
using sql::QuoteIdentifier;

constexpr std::string_view kInputsMark = "it needs the rows that a merge keeps";

Rows Common(const Rows& a, const Rows& b) { return Difference(a, Difference(a, b)); }
Rows InOneOf(const Rows& a, const Rows& b) { return Union(Difference(a, b), Difference(b, a)); }

// 1 for `rows`, and 0 for the others.
ArrayPtr Flags(const Rows& rows, int64_t length) {
  std::vector<int8_t> flags(length);
  for (const int32_t row : rows) flags[row] = 1;
  return std::make_shared<arrow::Int8Array>(length, arrow::Buffer::FromVector(std::move(flags)));
}

// `values`, with those of `others` in turn at `rows`.
ArrayPtr Replace(const ArrayPtr& values, const Rows& rows, const ArrayPtr& others) {
  Rows order(values->length());
  std::ranges::iota(order, 0);
  for (auto next = static_cast<int32_t>(values->length()); const int32_t row : rows) {
    order[row] = next++;
  }
  const ArrayPtr both = columnar::Unwrap(arrow::Concatenate({values, others}));
  // Slices of runs, since `Take` wants ascending rows.
  arrow::ArrayVector runs;
  for (size_t start = 0, end = 1; start < order.size(); start = end++) {
    while (end < order.size() && order[end] == order[end - 1] + 1) ++end;
    runs.push_back(both->Slice(order[start], static_cast<int64_t>(end - start)));
  }
  return columnar::Unwrap(arrow::Concatenate(runs));
}

}  // namespace

contract::Rule InputsRule(const std::string& output, const std::vector<std::string>& inputs) {
  contract::Rule rule;
  rule.name = output + ".inputs";
  rule.kind = contract::RuleKind::kNotRunnable;
  rule.severity = Severity::kError;
  rule.skip_reason = kInputsMark;
  rule.columns = inputs;
  rule.columns.push_back(output);
  return rule;
}

bool IsInputsRule(const contract::Rule& rule) { return rule.skip_reason == kInputsMark; }

KeptRows* MergedInto(const contract::Asset& asset, const Context& context) {
  if (asset.primary_key.empty()) return nullptr;
  if (context.versions != nullptr) return context.versions;
  const bool merges =
      context.kept != nullptr && context.kept->layout().write == KeptRows::Write::kMerge;
  return merges ? context.kept : nullptr;
}

// In its SQL, `c3` is the column at index 3, and `l3` says that a row lacks it. A
// stored version starts at `s`.
class MergedRows::Search {
 public:
  explicit Search(const MergedRows& owner) : owner_(owner), source_(owner.source_) {
    for (const Judge& judge : owner.judges_) {
      for (const int column : judge.columns) Watch(column);
      if (judge.output >= 0) Watch(judge.output);
    }
  }

  void Run() {
    const bool repeats = owner_.changes_.has_winner || owner_.changes_.one_by_one;
    DropCompleteColumns();
    if (lacking_.empty()) return;
    ChooseColumns();
    database_.emplace(sql::Database::Options{.memory_limit = owner_.memory_limit_,
                                             .poll = [this] { source_.ThrowIfCancelled(); }});
    sql::Connection connection(*database_);
    const std::string stored = Stored();
    if (stored.empty() && !repeats) return;
    const std::string query = KeptValues(database_->AddSource(Input()), stored);
    // A rejected change gives the later ones nothing, which may change their verdicts in turn.
    verdicts_ = repeats ? owner_.prejudge_() : std::make_unique<Verdicts>();
    for (bool settled = false; !settled;) {
      connection.Execute("CREATE OR REPLACE TABLE kept_values AS " + query);
      if (!Rejudge() || !repeats) return;
      std::unique_ptr<Verdicts> next = owner_.prejudge_();
      settled = AreEqual(next->rejected, verdicts_->rejected);
      verdicts_ = std::move(next);
    }
  }

 private:
  // Of one column in one batch.
  struct Kept {
    // The rows that lack it, and whose key has a row; and those of them where that is not null.
    Rows rows;
    Rows with_value;
  };

  static bool AreEqual(const RowSet& a, const RowSet& b) {
    RowSet both;
    both.Add(a);
    both.Add(b);
    return both.size() == a.size() && both.size() == b.size();
  }

  void Watch(int column) {
    Lacking lacking(owner_.asset_, source_, column);
    if (lacking.possible()) lacking_.try_emplace(column, std::move(lacking));
  }

  void ForEachBatch(const std::vector<int>& columns,
                    const std::function<void(const cast::Batch&)>& visit) const {
    const cast::TypedSource::Scan scan = source_.StartScan(columns);
    RunWorkers(CoreCount(), [&](int, const std::atomic<bool>& failed) {
      const cast::TypedSource::Reader read = scan.new_reader();
      for (cast::Batch batch; !failed && read(batch);) visit(batch);
    });
  }

  void DropCompleteColumns() {
    if (lacking_.empty()) return;
    std::vector<int> columns;
    columns.reserve(lacking_.size());
    for (const auto& entry : lacking_) columns.push_back(entry.first);
    std::vector<std::atomic<bool>> lacked(columns.size());
    ForEachBatch(columns, [&](const cast::Batch& batch) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!lacking_.at(columns[i]).In(batch, i).empty()) lacked[i] = true;
      }
    });
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!lacked[i]) lacking_.erase(columns[i]);
    }
  }

  void ChooseColumns() {
    const auto add = [&](int column) {
      if (!std::ranges::contains(columns_, column)) columns_.push_back(column);
      return fmt::format("c{}", column);
    };
    for (const cast::FieldRef& field : source_.fields()) {
      if (!std::ranges::contains(owner_.asset_.primary_key, field.name)) continue;
      key_.push_back(field);
      key_sql_ += (key_sql_.empty() ? "" : ", ") + add(field.path.front());
    }
    for (const std::string& name : owner_.changes_.order_columns) {
      const auto found = std::ranges::find(source_.fields(), name, &cast::FieldRef::name);
      if (found != source_.fields().end())
        order_sql_ += add(found->path.front()) + " NULLS FIRST, ";
    }
    for (const auto& entry : lacking_) add(entry.first);
  }

  // Empty if no stored row can have one of the input's keys.
  std::string Stored() {
    const Context& context = owner_.context_;
    if (!owner_.kept_.MayHaveRows()) return "";
    std::vector<const contract::Field*> fields;
    std::string select;
    for (const int column : columns_) {
      fields.push_back(&source_.fields()[column].field());
      select += fmt::format("{} AS c{}, ", QuoteIdentifier(fields.back()->stored_name()), column);
    }
    const contract::Field* const start = context.version_start;
    if (start != nullptr) fields.push_back(start);
    select +=
        fmt::format("{} AS s, ", start != nullptr ? QuoteIdentifier(start->stored_name()) : "0");
    std::optional<sql::TableSource> rows =
        owner_.kept_.Read(fields, FindKeyBounds(source_, key_).filter);
    if (!rows) return "";
    for (const cast::FieldRef& field : key_) {
      if (!IsTextMasked(field.field(), Mask::kEncrypt)) continue;
      rows = Converted(*std::move(rows), field.name, context.decrypt);
    }
    return fmt::format("SELECT {}-1 AS p, 0 AS rejected, 0 AS deletes FROM {}", select,
                       database_->AddSource(*std::move(rows)));
  }

  arrow::ArrayVector InputArrays(const cast::Batch& batch) const {
    arrow::ArrayVector arrays;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const cast::FieldRef& field = source_.fields()[columns_[i]];
      const ArrayPtr values = columnar::Plain(field.In(batch).values);
      const bool hashes = i < key_.size() && IsTextMasked(field.field(), Mask::kHash);
      arrays.push_back(hashes ? columnar::Plain(owner_.context_.HashOf(field.field())(values))
                              : values);
      const auto found = lacking_.find(columns_[i]);
      arrays.push_back(
          Flags(found == lacking_.end() ? Rows() : found->second.In(batch, i), batch.rows()));
    }
    arrays.push_back(Flags(verdicts_->rejected.In(batch), batch.rows()));
    arrays.push_back(Flags(verdicts_->deletes.In(batch), batch.rows()));
    std::vector<int64_t> positions(batch.rows());
    std::ranges::iota(positions, batch.first_position());
    arrays.push_back(std::make_shared<arrow::Int64Array>(
        batch.rows(), arrow::Buffer::FromVector(std::move(positions))));
    return arrays;
  }

  sql::TableSource Input() const {
    arrow::FieldVector fields;
    for (const int column : columns_) {
      fields.push_back(
          arrow::field(fmt::format("c{}", column), source_.fields()[column].caster->stored_type()));
      fields.push_back(arrow::field(fmt::format("l{}", column), arrow::int8()));
    }
    fields.push_back(arrow::field("rejected", arrow::int8()));
    fields.push_back(arrow::field("deletes", arrow::int8()));
    fields.push_back(arrow::field("p", arrow::int64()));
    const auto schema = arrow::schema(std::move(fields));
    const auto start = [this, schema](const std::vector<int>& wanted) {
      return [this, schema, wanted, scan = source_.StartScan(columns_)]() -> sql::BatchReader {
        return [this, schema, wanted,
                read = scan.new_reader()]() -> std::shared_ptr<arrow::RecordBatch> {
          cast::Batch batch;
          if (!read(batch)) return nullptr;
          return columnar::Unwrap(arrow::RecordBatch::Make(schema, batch.rows(), InputArrays(batch))
                                      ->SelectColumns(wanted));
        };
      };
    };
    return {.schema = schema, .scan = start, .threads = CoreCount()};
  }

  // For each change that keeps something: `p`, and as `k3` what it keeps of the column, or null.
  std::string KeptValues(const std::string& input, const std::string& stored) const {
    std::string rows = "SELECT *, NULL AS s FROM changes";
    if (!stored.empty()) {
      rows +=
          fmt::format(" UNION ALL BY NAME SELECT t.* FROM ({}) AS t SEMI JOIN changes USING ({})",
                      stored, key_sql_);
    }
    std::string select;
    std::string any = "false";
    for (const auto& entry : lacking_) {
      select += fmt::format(
          ", CASE WHEN l{0} = 1 THEN last_value(CASE WHEN rejected = 0 AND (deletes = 1 OR l{0} IS "
          "DISTINCT FROM 1) THEN struct_pack(v := c{0}, gone := deletes = 1) END IGNORE NULLS) "
          "OVER earlier END AS k{0}",
          entry.first);
      any += fmt::format(" OR NOT k{}.gone", entry.first);
    }
    return fmt::format(
        "WITH changes AS MATERIALIZED (FROM {}) FROM (SELECT p{} FROM ({}) WINDOW earlier AS "
        "(PARTITION BY {} ORDER BY {}p, s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) "
        "WHERE {} ORDER BY p",
        input, select, rows, key_sql_, order_sql_, any);
  }

  // Puts the kept values of a column into the batch.
  Kept Fill(int column, cast::Batch& batch, sql::Connection& connection) const {
    const cast::Caster& caster = *source_.fields()[column].caster;
    const int64_t first = batch.first_position();
    Kept kept;
    arrow::ArrayVector chunks;
    connection.Query(
        fmt::format("SELECT p, k{0}.v FROM kept_values WHERE p >= {1} AND p < {2} AND NOT "
                    "k{0}.gone ORDER BY p",
                    column, first, first + batch.rows()),
        {}, [&](const arrow::RecordBatch& rows) {
          const auto* const positions = rows.column_data(0)->GetValues<int64_t>(1);
          for (int64_t i = 0; i < rows.num_rows(); ++i) {
            kept.rows.push_back(static_cast<int32_t>(positions[i] - first));
            if (rows.column(1)->IsValid(i)) kept.with_value.push_back(kept.rows.back());
          }
          chunks.push_back(rows.column(1));
          return true;
        });
    if (kept.rows.empty() || owner_.IsHidden(column)) return kept;
    const ArrayPtr own = columnar::Plain(batch.columns[column].values);
    ArrayPtr values = columnar::Plain(columnar::Unwrap(arrow::Concatenate(chunks)));
    const ArrayPtr alike = columnar::TryCast(values, own->type());
    values = Replace(own, kept.rows, alike ? alike : columnar::Plain(caster.Cast(values).values));
    Rows failed = std::move(batch.columns[column].failed);
    batch.columns[column] = caster.Cast(values);
    batch.columns[column].values = values;
    batch.columns[column].failed = std::move(failed);
    return kept;
  }

  Rows LackingIn(int column, const cast::Batch& batch) const {
    const auto found = lacking_.find(column);
    return found == lacking_.end() ? Rows() : found->second.In(batch, column);
  }

  Rows Reversed(const Judge& judge, const cast::Batch& batch, const cast::Batch& merged,
                const std::map<int, Kept>& kept) const {
    bool keeps = false;
    // The rows whose verdict needs a value that is not to be had.
    Rows unknown;
    for (const int column : judge.columns) {
      const auto found = kept.find(column);
      if (found == kept.end()) continue;
      keeps = keeps || !found->second.rows.empty();
      if (judge.is_blind || owner_.IsHidden(column)) {
        unknown = Union(unknown, found->second.with_value);
      }
    }
    if (judge.output >= 0) {
      const auto own = kept.find(judge.output);
      if (own == kept.end()) return unknown;
      const Rows& incomplete = batch.origin.incomplete.at(judge.output);
      return Union(Difference(unknown, Difference(LackingIn(judge.output, batch), incomplete)),
                   Common(incomplete, own->second.with_value));
    }
    if (!keeps) return {};
    Rows untouched = unknown;
    for (const int column : judge.columns) untouched = Common(untouched, LackingIn(column, batch));
    return InOneOf(judge.pick(batch), Difference(Union(judge.pick(merged), unknown), untouched));
  }

  // Says whether a verdict is reversed now, or was before.
  bool Rejudge() {
    int64_t count = 0;
    for (const Judge& judge : owner_.judges_) {
      count += judge.reversed->size();
      judge.reversed->Clear();
    }
    std::vector<int> columns(source_.fields().size());
    std::ranges::iota(columns, 0);
    ForEachBatch(columns, [&](const cast::Batch& batch) {
      sql::Connection connection(*database_);
      cast::Batch merged = batch;
      std::map<int, Kept> kept;
      for (const auto& entry : lacking_) kept[entry.first] = Fill(entry.first, merged, connection);
      for (const Judge& judge : owner_.judges_) {
        judge.reversed->Add(batch, Reversed(judge, batch, merged, kept));
      }
    });
    for (const Judge& judge : owner_.judges_) count += judge.reversed->size();
    return count > 0;
  }

  const MergedRows& owner_;
  const cast::TypedSource& source_;
  std::map<int, Lacking> lacking_;
  // The key, then the columns that order rows, then those that some row lacks.
  std::vector<int> columns_;
  std::vector<cast::FieldRef> key_;
  std::string key_sql_;
  std::string order_sql_;
  std::unique_ptr<Verdicts> verdicts_;
  std::optional<sql::Database> database_;
};

MergedRows::MergedRows(const contract::Asset& asset, const cast::TypedSource& source,
                       const Changes& changes, const Context& context, int64_t memory_limit,
                       Prejudge prejudge)
    : asset_(asset),
      source_(source),
      changes_(changes),
      context_(context),
      kept_(*MergedInto(asset, context)),
      memory_limit_(memory_limit),
      prejudge_(std::move(prejudge)) {}

bool MergedRows::IsHidden(int column) const {
  const cast::FieldRef& field = source_.fields()[column];
  if (field.IsConfidential()) return true;
  const auto rewrites = [&](const auto& step) {
    if constexpr (requires { step.output; }) return EqualsIgnoreAsciiCase(step.output, field.name);
    return false;
  };
  return context_.rows_will_change &&
         std::ranges::any_of(asset_.execution.transformations, [&](const auto& step) {
           return step.phase == contract::Phase::kPost && step.keyword == "derive" &&
                  std::visit(rewrites, step.operation);
         });
}

std::vector<int> MergedRows::ColumnsOf(const contract::Rule& declared,
                                       const cast::FieldRef* field) const {
  std::vector<int> columns;
  for (const cast::FieldRef& column : source_.fields()) {
    if (Reads(declared, field, column) && !std::ranges::contains(asset_.primary_key, column.name)) {
      columns.push_back(column.path.front());
    }
  }
  return columns;
}

void MergedRows::Adapt(const contract::Rule& declared, const cast::FieldRef* field, Rule& rule) {
  RowTest& test = std::get<RowTest>(rule.test);
  Judge judge{.pick = test.pick, .columns = ColumnsOf(declared, field)};
  if (IsInputsRule(declared)) {
    judge.output =
        std::ranges::find(source_.fields(), declared.columns.back(), &cast::FieldRef::name)
            ->path.front();
    judge.is_blind = true;
    std::erase(judge.columns, judge.output);
  } else if (judge.columns.empty()) {
    return;
  }
  std::vector<std::string> hidden;
  for (const int column : judge.columns) {
    if (IsHidden(column)) hidden.push_back(source_.fields()[column].name);
  }
  if (judge.output < 0 && judge.columns.size() > 1 && !hidden.empty()) {
    const std::string note = fmt::format(" (a change must bring {} with the rule's other columns)",
                                         fmt::join(hidden, " and "));
    rule.demand += note;
    rule.asks += note;
  }
  test = Enlist(std::move(judge));
}

RowTest MergedRows::RequireTogether(std::vector<int> columns) {
  return Enlist({.pick = [](const cast::Batch&) { return Rows(); },
                 .columns = std::move(columns),
                 .is_blind = true});
}

RowTest MergedRows::Enlist(Judge judge) {
  judge.reversed = std::make_shared<RowSet>();
  RowTest test{
      .pick = [pick = judge.pick, reversed = judge.reversed](
                  const cast::Batch& batch) { return InOneOf(pick(batch), reversed->In(batch)); },
      .prepared = judge.reversed};
  const auto may_lack = [&](int column) {
    return Lacking(asset_, source_, column).possible() &&
           !std::ranges::contains(changes_.complete_columns,
                                  AsciiLower(source_.fields()[column].name));
  };
  if (((judge.output >= 0 && may_lack(judge.output)) ||
       std::ranges::any_of(judge.columns, may_lack)) &&
      (changes_.has_winner || changes_.one_by_one || kept_.MayHaveRows())) {
    test.prepare = [self = shared_from_this()] {
      if (!std::exchange(self->started_, true)) Search(*self).Run();
    };
  }
  judges_.push_back(std::move(judge));
  return test;
}

}  // namespace lakepact::rules
